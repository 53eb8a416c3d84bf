package pgcopy

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/csv"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// Options say how COPY's data is written.
type Options struct {
	Binary              bool
	dialect             csv.Dialect
	header, matchHeader bool
	skipping            skipping
	notify              func(*sqlerr.Error) error

	forceQuote, forceNull, forceNotNull columnList
	forced                              []csv.Forcing
}

// A columnList is an option's value: some names, or * for all.
type columnList []string

func (l *columnList) set(given option.Option) *sqlerr.Error {
	*l = strings.Split(given.Value, ",")
	return nil
}

func (l columnList) has(name string) bool { return slices.Contains(l, name) || slices.Contains(l, "*") }

// check refuses a name that is not among the columns that are copied.
func (l columnList) check(optionName string, columns []vector.Column) error {
	for _, name := range l {
		if name != "*" && !slices.ContainsFunc(columns, func(c vector.Column) bool { return c.Name == name }) {
			return sqlerr.New(pgerrcode.InvalidColumnReference, "%s column %q not referenced by COPY", optionName, name)
		}
	}
	return nil
}

// CSVWithHeader returns the options FORMAT csv, HEADER.
func CSVWithHeader() Options { return Options{dialect: csv.CSV(), header: true} }

// Dialect returns how records are written, unless they are binary.
func (o Options) Dialect() csv.Dialect { return o.dialect }

// ParseOptions checks the options of COPY FROM, before any data is asked for.
func ParseOptions(options []option.Option) (Options, error) {
	var o Options
	var freeze bool // rows have no marks of visibility to leave out
	err := o.parse(options, map[string]option.Setter{
		"force_quote":    ofCopy(o.inCSV(wrongWay(pgerrcode.FeatureNotSupported, "FROM"))),
		"force_not_null": ofCopy(o.inCSV(o.forceNotNull.set)),
		"force_null":     ofCopy(o.inCSV(o.forceNull.set)),
		"freeze":         option.Flag(&freeze),
		"on_error":       ofCopy(o.setOnError),
		"reject_limit":   o.setRejectLimit,
		"default":        ofCopy(option.Unsupported),
	})
	switch {
	case err != nil:
	case o.skipping.enabled && o.Binary:
		err = sqlerr.New(pgerrcode.SyntaxError, "only ON_ERROR STOP is allowed in BINARY mode")
	case o.skipping.limit > 0 && !o.skipping.enabled:
		err = sqlerr.New(pgerrcode.InvalidParameterValue, "COPY REJECT_LIMIT requires ON_ERROR to be set to IGNORE")
	}
	return o, err
}

// Aim gives the options of COPY FROM the columns that are read, and a way to tell the client of skipped rows.
func (o *Options) Aim(columns []vector.Column, notify func(*sqlerr.Error) error) error {
	if o.notify = notify; o.forceNull == nil && o.forceNotNull == nil {
		return nil
	}
	for _, column := range columns {
		o.forced = append(o.forced, csv.Forcing{NotNull: o.forceNotNull.has(column.Name), Null: o.forceNull.has(column.Name)})
	}
	return cmp.Or(o.forceNotNull.check("FORCE_NOT_NULL", columns), o.forceNull.check("FORCE_NULL", columns))
}

// ParseWriteOptions checks the options of COPY TO.
func ParseWriteOptions(options []option.Option) (Options, error) {
	var o Options
	readOnly := wrongWay(pgerrcode.InvalidParameterValue, "TO")
	err := o.parse(options, map[string]option.Setter{
		"force_quote":    ofCopy(o.inCSV(o.forceQuote.set)),
		"force_not_null": ofCopy(o.inCSV(readOnly)),
		"force_null":     ofCopy(o.inCSV(readOnly)),
		"freeze":         ofCopy(readOnly),
		"on_error":       ofCopy(readOnly),
		"reject_limit":   ofCopy(readOnly),
		"default":        ofCopy(wrongWay(pgerrcode.FeatureNotSupported, "TO")),
	})
	if err == nil && o.matchHeader {
		err = sqlerr.New(pgerrcode.FeatureNotSupported, `cannot use "match" with HEADER in COPY TO`)
	}
	return o, err
}

// parse takes the setters of the options that depend on the direction.
func (o *Options) parse(options []option.Option, setters map[string]option.Setter) error {
	format, _ := option.Find(options, "format")
	if o.dialect, o.Binary = csv.Text(), format.Value == "binary"; format.Value == "csv" {
		o.dialect = csv.CSV()
	}
	maps.Copy(setters, map[string]option.Setter{
		"format":        ofCopy(checkFormat),
		"delimiter":     o.notInBinary(ofCopy(option.Byte(&o.dialect.Delimiter))),
		"quote":         ofCopy(o.inCSV(option.Byte(&o.dialect.Quote))),
		"escape":        ofCopy(o.inCSV(option.Byte(&o.dialect.Escape))),
		"null":          o.notInBinary(option.String(&o.dialect.Null)),
		"header":        o.setHeader,
		"encoding":      ofCopy(checkEncoding),
		"log_verbosity": ofCopy(o.setVerbosity),
	})
	if err := option.Apply(options, setters); err != nil {
		return err
	}
	if o.Binary && o.header {
		return sqlerr.New(pgerrcode.FeatureNotSupported, "cannot specify HEADER in BINARY mode")
	}
	if _, given := option.Find(options, "escape"); !given {
		o.dialect.Escape = o.dialect.Quote
	}
	if err := o.dialect.Check(); err != nil {
		return sayCopy(err)
	}
	return nil
}

func checkFormat(o option.Option) *sqlerr.Error {
	return o.Choose([]string{"text", "csv", "binary"})
}

func checkEncoding(o option.Option) *sqlerr.Error {
	if strings.EqualFold(o.Value, "UTF8") || strings.EqualFold(o.Value, "UTF-8") {
		return nil
	}
	return sqlerr.Unsupported("encoding %q", o.Value).WithHint("Convert the data to UTF-8.")
}

func (o *Options) setHeader(header option.Option) (err *sqlerr.Error) {
	if strings.EqualFold(header.Value, "match") {
		o.header, o.matchHeader = true, true
	} else if o.header, err = header.Bool(); err != nil {
		return sqlerr.New(err.Code, `%s or "match"`, err.Message)
	}
	return nil
}

func (o *Options) inCSV(set option.Setter) option.Setter {
	return func(given option.Option) *sqlerr.Error {
		if o.dialect.Backslashes {
			return sqlerr.New(pgerrcode.FeatureNotSupported, "%s requires CSV mode", strings.ToUpper(given.Name))
		}
		return set(given)
	}
}

func (o *Options) notInBinary(set option.Setter) option.Setter {
	return func(given option.Option) *sqlerr.Error {
		if o.Binary {
			return sqlerr.New(pgerrcode.SyntaxError, "cannot specify %s in BINARY mode", strings.ToUpper(given.Name))
		}
		return set(given)
	}
}

func (o *Options) setOnError(action option.Option) *sqlerr.Error {
	action.Value = strings.ToLower(action.Value)
	o.skipping.enabled = action.Value == "ignore"
	return action.Choose([]string{"stop", "ignore"})
}

func (o *Options) setRejectLimit(limit option.Option) *sqlerr.Error {
	var err error
	if o.skipping.limit, err = strconv.ParseInt(limit.Value, 10, 64); err != nil || o.skipping.limit <= 0 {
		return sqlerr.New(pgerrcode.InvalidParameterValue, "REJECT_LIMIT (%s) must be greater than zero", limit.Value)
	}
	return nil
}

func (o *Options) setVerbosity(level option.Option) *sqlerr.Error {
	level.Value = strings.ToLower(level.Value)
	o.skipping.verbosity = level.Value
	return level.Choose([]string{"default", "verbose", "silent"})
}

// wrongWay is the setter of an option that only the other direction has.
func wrongWay(code, direction string) option.Setter {
	return func(given option.Option) *sqlerr.Error {
		return sqlerr.New(code, "%s cannot be used with COPY %s", strings.ToUpper(given.Name), direction)
	}
}

// ofCopy words a setter's errors as PostgreSQL's.
func ofCopy(set option.Setter) option.Setter {
	return func(o option.Option) *sqlerr.Error {
		if err := set(o); err != nil {
			return sayCopy(err)
		}
		return nil
	}
}

func sayCopy(err *sqlerr.Error) *sqlerr.Error {
	worded := *err
	worded.Message = "COPY " + err.Message
	return &worded
}
