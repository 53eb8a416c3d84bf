package pgcopy

import (
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/csv"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/sqlerr"
)

// Options say how COPY's data is written.
type Options struct {
	dialect             csv.Dialect
	header, matchHeader bool
}

// ParseOptions checks COPY's options, before any data is asked for.
func ParseOptions(options []option.Option) (Options, error) {
	o := Options{dialect: csv.Text()}
	if format, _ := option.Find(options, "format"); format.Value == "csv" {
		o.dialect = csv.CSV()
	}
	setters := map[string]option.Setter{
		"format":    ofCopy(checkFormat),
		"delimiter": ofCopy(option.Byte(&o.dialect.Delimiter)),
		"quote":     ofCopy(o.inCSV(option.Byte(&o.dialect.Quote))),
		"escape":    ofCopy(o.inCSV(option.Byte(&o.dialect.Escape))),
		"null":      option.String(&o.dialect.Null),
		"header":    o.setHeader,
		"encoding":  ofCopy(checkEncoding),
	}
	for _, name := range []string{
		"default", "force_not_null", "force_null", "force_quote", "freeze", "log_verbosity", "on_error", "reject_limit",
	} {
		setters[name] = ofCopy(option.Unsupported)
	}
	if err := option.Apply(options, setters); err != nil {
		return Options{}, err
	}
	if _, given := option.Find(options, "escape"); !given {
		o.dialect.Escape = o.dialect.Quote
	}
	if err := o.dialect.Check(); err != nil {
		return Options{}, sayCopy(err)
	}
	return o, nil
}

func checkFormat(o option.Option) *sqlerr.Error {
	return o.Choose([]string{"text", "csv"}, []string{"binary"})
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
