package sqllogictest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// A client is one connection, which uses the simple protocol and so gets text forms.
type client struct {
	conn    *pgconn.PgConn
	timeout time.Duration
}

func connect(server Server, setup []string, timeout time.Duration) (*client, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	conn, err := pgconn.Connect(ctx, server.URL())
	if err != nil {
		return nil, err
	}
	c := &client{conn, timeout}
	if err := c.execAll(setup); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// query returns the last result that has columns.
func (c *client) query(sql string) (table, error) {
	// A deadline costs less than a context, which pgconn would have to watch.
	if err := c.conn.Conn().SetDeadline(time.Now().Add(c.timeout)); err != nil {
		return table{}, err
	}
	var result table
	results := c.conn.Exec(context.Background(), sql)
	for results.NextResult() {
		if rows := results.ResultReader(); len(rows.FieldDescriptions()) > 0 {
			result = readTable(rows)
		}
		_, _ = results.ResultReader().Close() // results.Close returns the same error
	}
	return result, results.Close()
}

func readTable(rows *pgconn.ResultReader) table {
	var result table
	for _, field := range rows.FieldDescriptions() {
		result.columns = append(result.columns, field.Name)
	}
	for rows.NextRow() {
		row := make([][]byte, len(rows.Values()))
		for i, value := range rows.Values() {
			row[i] = bytes.Clone(value)
		}
		result.rows = append(result.rows, row)
	}
	return result
}

// execAll runs statements of the runner's own, so its error says which one failed.
func (c *client) execAll(statements []string) error {
	for _, sql := range statements {
		if _, err := c.query(sql); err != nil {
			return fmt.Errorf("%.200s: %w", sql, err)
		}
	}
	return nil
}

func (c *client) inTransaction() bool { return c.conn.TxStatus() != 'I' }

func (c *client) close() { _ = c.conn.Close(context.Background()) }

// sqlState is empty unless the server sent err.
func sqlState(err error) string {
	if sent, ok := errors.AsType[*pgconn.PgError](err); ok {
		return sent.Code
	}
	return ""
}
