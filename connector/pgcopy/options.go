package pgcopy

import (
	"maps"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/csv"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/sqlerr"
)

// Options say how COPY's data is written.
type Options struct {
	Binary              bool
	dialect             csv.Dialect
	header, matchHeader bool
	forceQuote          []string
	quoteAll            bool
}

// CSVWithHeader returns the options FORMAT csv, HEADER.
func CSVWithHeader() Options { return Options{dialect: csv.CSV(), header: true} }

// ParseOptions checks the options of COPY FROM, before any data is asked for.
func ParseOptions(options []option.Option) (Options, error) {
	var o Options
	setters := map[string]option.Setter{"force_quote": ofCopy(o.inCSV(wrongWay(pgerrcode.FeatureNotSupported, "FROM")))}
	for _, name := range []string{"default", "force_not_null", "force_null", "freeze", "log_verbosity", "on_error", "reject_limit"} {
		setters[name] = ofCopy(option.Unsupported)
	}
	err := o.parse(options, setters)
	return o, err
}

// ParseWriteOptions checks the options of COPY TO.
func ParseWriteOptions(options []option.Option) (Options, error) {
	var o Options
	readOnly := wrongWay(pgerrcode.InvalidParameterValue, "TO")
	err := o.parse(options, map[string]option.Setter{
		"force_quote":    ofCopy(o.inCSV(o.setForceQuote)),
		"force_not_null": ofCopy(o.inCSV(readOnly)),
		"force_null":     ofCopy(o.inCSV(readOnly)),
		"freeze":         ofCopy(readOnly),
		"on_error":       ofCopy(readOnly),
		"reject_limit":   ofCopy(readOnly),
		"default":        ofCopy(wrongWay(pgerrcode.FeatureNotSupported, "TO")),
		"log_verbosity":  ofCopy(option.Unsupported),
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
		"format":    ofCopy(checkFormat),
		"delimiter": o.notInBinary(ofCopy(option.Byte(&o.dialect.Delimiter))),
		"quote":     ofCopy(o.inCSV(option.Byte(&o.dialect.Quote))),
		"escape":    ofCopy(o.inCSV(option.Byte(&o.dialect.Escape))),
		"null":      o.notInBinary(option.String(&o.dialect.Null)),
		"header":    o.setHeader,
		"encoding":  ofCopy(checkEncoding),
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
	return o.Choose([]string{"text", "csv", "binary"}, nil)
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

func (o *Options) setForceQuote(columns option.Option) *sqlerr.Error {
	if o.quoteAll = columns.Value == "*"; !o.quoteAll {
		o.forceQuote = strings.Split(columns.Value, ",")
	}
	return nil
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
