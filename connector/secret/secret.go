// Package secret is the one place that says which options are secret, and keeps those and passwords out of all
// that is shown: definitions, errors and the text of statements.
//
// An option is secret if its name has one of secretWords in it. One that holds a URL is shown in part.
package secret

import (
	"net/url"
	"slices"
	"strings"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// Mask is shown in place of a secret.
const Mask = "********"

// Words are matched inside names, so that a misspelt option is as safe as a right one.
var (
	secretWords = []string{"pass", "secret", "token", "credential", "sasl", "jaas", "auth", "headers", "header.", "header_", "_key", ".key"}
	urlWords    = []string{"url", "uri", "dsn"}
)

func hasAny(name string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
}

// Value returns an option's value as it may be shown. The name is in lower case.
func Value(name, value string) string {
	switch {
	case hasAny(name, secretWords):
		return Mask
	case hasAny(name, urlWords), strings.Contains(value, "://") && strings.Contains(value, "@"):
		return maskURL(value)
	}
	return value
}

// maskURL hides a password and a query. It hides the path of an HTTP address too, which is often all that guards a webhook.
func maskURL(text string) string {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") { // then a password may be anywhere
		return Mask
	}
	isHTTP, shown := strings.HasPrefix(u.Scheme, "http"), u.Scheme+"://"
	if _, hasPassword := u.User.Password(); isHTTP && u.User != nil {
		shown += Mask + "@"
	} else if hasPassword {
		shown += url.User(u.User.Username()).String() + ":" + Mask + "@"
	} else if u.User != nil {
		shown += u.User.String() + "@"
	}
	if shown += u.Host; isHTTP && len(u.Path) > 1 {
		shown += "/" + Mask
	} else {
		shown += u.EscapedPath()
	}
	if u.RawQuery != "" {
		shown += "?" + Mask
	}
	return shown
}

// Options returns a copy of some as they may be shown.
func Options(options []ast.Option) []ast.Option {
	shown := slices.Clone(options)
	for i, o := range options {
		shown[i].Value = Value(o.Name, o.Value)
	}
	return shown
}

// minScrubbed is the length under which a secret is sought only in quotes: it would be found in any word.
const minScrubbed = 4

// Scrub returns an error without the secrets of some options, which a library or another server may have quoted.
func Scrub(err *sqlerr.Error, options []ast.Option) *sqlerr.Error {
	var pairs []string
	replace := func(text, shown string) {
		if pairs = append(pairs, `"`+text+`"`, `"`+shown+`"`); len(text) >= minScrubbed {
			pairs = append(pairs, text, shown)
		}
	}
	for _, o := range options {
		shown := Value(o.Name, o.Value)
		if shown == o.Value {
			continue
		}
		replace(o.Value, shown)
		for _, part := range parts(o.Value) {
			replace(part, Mask)
		}
	}
	if pairs == nil {
		return err
	}
	scrubbed, replacer := *err, strings.NewReplacer(pairs...)
	for _, field := range []*string{&scrubbed.Message, &scrubbed.Detail, &scrubbed.Hint, &scrubbed.Where} {
		*field = replacer.Replace(*field)
	}
	return &scrubbed
}

// parts returns the secrets in a URL that may be quoted by themselves.
func parts(value string) []string {
	u, err := url.Parse(value)
	if err != nil || u.Host == "" {
		return nil
	}
	password, _ := u.User.Password()
	found := []string{password, u.RawQuery, u.Query().Get("password")}
	if strings.HasPrefix(u.Scheme, "http") && len(u.Path) > 1 {
		found = append(found, u.EscapedPath())
	}
	return slices.DeleteFunc(found, func(part string) bool { return part == "" })
}
