package avro

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/hamba/avro/v2"

	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/exec"
)

const (
	mediaType        = "application/vnd.schemaregistry.v1+json"
	registryPatience = 5 * time.Second
	maxReplyBytes    = 16 << 20
	maxReferences    = 100
	// schemaNotFound is the registry's own code. A bare 404 may be a wrong address, which is no fault of a message.
	schemaNotFound = 40403
	// Old messages outlive the deletion of their schemas' versions.
	evenIfDeleted = "?deleted=true"
)

// A Registry is a client of Confluent's schema registry protocol. It is safe for concurrent use.
type Registry struct {
	address string
	client  http.Client
	schemas sync.Map // by ID; they never change
}

// NewRegistry returns nil unless the address is one of HTTP. It may have a user and password.
func NewRegistry(address string) *Registry {
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil
	}
	noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Registry{address: strings.TrimRight(address, "/"), client: http.Client{Timeout: registryPatience, CheckRedirect: noRedirect}}
}

type reply struct {
	ID                 uint32
	Schema, SchemaType string
	References         []reference
	Message            string
	Code               int `json:"error_code"`
}

type reference struct {
	Subject string
	Version int
}

// Schema returns the one that has an ID.
func (r *Registry) Schema(ctx context.Context, id uint32) (avro.Schema, error) {
	if known, ok := r.schemas.Load(id); ok {
		return known.(avro.Schema), nil
	}
	missing := record.Malformed("the registry has no schema with the ID %d", id)
	if id > math.MaxInt32 { // the registry's IDs are Java's ints
		return nil, missing
	}
	found, err := r.call(ctx, http.MethodGet, fmt.Sprint("/schemas/ids/", id), nil)
	if found.Code == schemaNotFound {
		return nil, missing
	}
	if err != nil {
		return nil, err
	}
	schema, err := r.parse(ctx, found, new(avro.SchemaCache), map[reference]bool{})
	if err == nil {
		r.schemas.Store(id, schema)
	}
	return schema, err
}

// parse first puts in cache the schemas that one refers to.
func (r *Registry) parse(ctx context.Context, found reply, cache *avro.SchemaCache, seen map[reference]bool) (avro.Schema, error) {
	if found.SchemaType != "" && found.SchemaType != "AVRO" {
		return nil, record.Malformed("the message's schema is %s, not Avro", found.SchemaType)
	}
	for _, ref := range found.References {
		if seen[ref] || len(seen) > maxReferences {
			continue
		}
		seen[ref] = true
		other, err := r.call(ctx, http.MethodGet, fmt.Sprint("/subjects/", url.PathEscape(ref.Subject), "/versions/", ref.Version, evenIfDeleted), nil)
		if err == nil {
			_, err = r.parse(ctx, other, cache, seen)
		}
		if err != nil {
			return nil, err
		}
	}
	schema, err := parseForReading(found.Schema, cache)
	if err != nil {
		return nil, record.Malformed("the message's schema cannot be read: %v", err)
	}
	return schema, nil
}

// Avro's own tools write names that its specification forbids, such as namespaces with hyphens.
func init() { avro.SkipNameValidation = true }

// parseForReading leaves out defaults. They play no part in reading by the writer's schema, and the library
// refuses some that registries hold.
func parseForReading(text string, cache *avro.SchemaCache) (avro.Schema, error) {
	var tree any
	if err := json.Unmarshal([]byte(text), &tree); err != nil {
		return nil, err
	}
	dropDefaults(tree)
	plain, err := json.Marshal(tree)
	if err != nil {
		return nil, err
	}
	return avro.ParseBytesWithCache(plain, "", cache)
}

func dropDefaults(tree any) {
	switch node := tree.(type) {
	case []any:
		for _, item := range node {
			dropDefaults(item)
		}
	case map[string]any:
		delete(node, "default")
		for _, value := range node {
			dropDefaults(value)
		}
	}
}

// Register returns the ID of a schema, which it adds to a subject unless that has it.
func (r *Registry) Register(ctx context.Context, subject, schema string) (uint32, error) {
	body, err := json.Marshal(map[string]string{"schema": schema})
	if err != nil {
		return 0, err
	}
	added, err := r.call(ctx, http.MethodPost, "/subjects/"+url.PathEscape(subject)+"/versions", body)
	return added.ID, err
}

func (r *Registry) call(ctx context.Context, method, path string, body []byte) (answer reply, err error) {
	request, err := http.NewRequestWithContext(ctx, method, r.address+path, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	request.Header.Set("Content-Type", mediaType)
	request.Header.Set("Accept", mediaType+", application/json; q=0.5")
	response, err := r.client.Do(request)
	if err != nil {
		return answer, exec.Outage("cannot reach the schema registry: %v", errors.Unwrap(err)) // which leaves out the address
	}
	defer response.Body.Close()
	err = json.NewDecoder(io.LimitReader(response.Body, maxReplyBytes)).Decode(&answer)
	switch {
	case response.StatusCode != http.StatusOK:
		return answer, exec.Outage("the schema registry answered %s", response.Status).WithDetail("%.500s", answer.Message)
	case err != nil || answer.ID == 0 && answer.Schema == "":
		return answer, exec.Outage("the schema registry's answer is not one of its protocol")
	}
	return answer, nil
}
