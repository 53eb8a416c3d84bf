package sqllogictest

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

const otherValues = "other values"

// Excuses are the records that must fail, because the script is wrong about PostgreSQL.
// They are held by the script's absolute path without .gz, and then by line.
type Excuses map[string]map[int]string

// LoadExcuses reads tab-separated values. After a header, each line has a script's path from the
// file's own folder, a record's line, and what the record gives: a SQLSTATE or "other values".
func LoadExcuses(path string) (Excuses, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma, reader.FieldsPerRecord = '\t', 3
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	excuses := Excuses{}
	for _, row := range rows[min(1, len(rows)):] {
		line, err := strconv.Atoi(row[1])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		script := excuseKey(filepath.Join(filepath.Dir(path), row[0]))
		if excuses[script] == nil {
			excuses[script] = map[int]string{}
		}
		excuses[script][line] = row[2]
	}
	return excuses, nil
}

func excuseKey(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return unzippedName(path)
}

// checkExcuse requires that a record failed in just the way that its excuse gives.
func checkExcuse(excuse string, failure error) error {
	if failure == nil {
		return fmt.Errorf("passed, but is listed as giving %s", excuse)
	}
	if _, differs := errors.AsType[*mismatch](failure); differs && excuse == otherValues || sqlState(failure) == excuse {
		return nil
	}
	return fmt.Errorf("is listed as giving %s, but: %w", excuse, failure)
}
