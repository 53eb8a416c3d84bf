version: "2"
run:
  build-tags: [long, superset]
linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    depguard:
      # From the bottom of docs/architecture.md's list: of this module, each folder may import only what its rule allows.
      rules:
        sqlerr:
          files: ["${base-path}/sqlerr/**", "!$test"]
          <<: &layer
            list-mode: lax
            deny:
              - {pkg: github.com/streamsql/streamsql, desc: imports point down the list in docs/architecture.md}
              - {pkg: github.com/cockroachdb/pebble, desc: only storage uses Pebble}
          allow: [&sqlerr github.com/streamsql/streamsql/sqlerr]
        vector:
          files: ["${base-path}/vector/**", "!$test"]
          <<: *layer
          allow: [&vector github.com/streamsql/streamsql/vector, *sqlerr, github.com/streamsql/streamsql/memory/ceiling]
        memory:
          files: ["${base-path}/memory/**", "!$test"]
          <<: *layer
          allow: [&memory github.com/streamsql/streamsql/memory, *vector, *sqlerr]
        window:
          files: ["${base-path}/window/**", "!$test"]
          <<: *layer
          allow: [&window github.com/streamsql/streamsql/window, *memory, *vector, *sqlerr]
        storage:
          files: ["${base-path}/storage/**", "!$test"]
          <<: *layer
          allow: [&storage github.com/streamsql/streamsql/storage, *window, *memory, *vector, *sqlerr, github.com/cockroachdb/pebble/v2]
        parser:
          files: ["${base-path}/parser/**", "!$test"]
          <<: *layer
          allow: [&parser github.com/streamsql/streamsql/parser, *storage, *window, *memory, *vector, *sqlerr]
        exec:
          files: ["${base-path}/exec/**", "!$test"]
          <<: *layer
          allow: [&exec github.com/streamsql/streamsql/exec, *parser, *storage, *window, *memory, *vector, *sqlerr]
        connector:
          files: ["${base-path}/connector/**", "!$test"]
          <<: *layer
          allow: [&connector github.com/streamsql/streamsql/connector, *exec, *parser, *storage, *window, *memory, *vector, *sqlerr]
        catalog:
          files: ["${base-path}/catalog/**", "!$test"]
          <<: *layer
          allow: [&catalog github.com/streamsql/streamsql/catalog, *connector, *exec, *parser, *storage, *window, *memory, *vector, *sqlerr]
        planner:
          files: ["${base-path}/planner/**", "!$test"]
          <<: *layer
          allow: [&planner github.com/streamsql/streamsql/planner, *catalog, *connector, *exec, *parser, *storage, *window, *memory, *vector, *sqlerr]
        engine:
          files: ["${base-path}/engine/**", "!$test"]
          <<: *layer
          allow: [&engine github.com/streamsql/streamsql/engine, *planner, *catalog, *connector, *exec, *parser, *storage, *window, *memory, *vector, *sqlerr]
        endpoint:
          files: ["${base-path}/endpoint/**", "!$test"]
          <<: *layer
          allow: [&endpoint github.com/streamsql/streamsql/endpoint, *engine, *planner, *catalog, *connector, *exec, *parser, *storage, *window, *memory, *vector, *sqlerr]
        pgwire:
          files: ["${base-path}/pgwire/**", "!$test"]
          <<: *layer
          allow: [github.com/streamsql/streamsql/pgwire, *endpoint, *engine, *planner, *catalog, *connector, *exec, *parser, *storage, *window, *memory, *vector, *sqlerr]
        httpapi:
          files: ["${base-path}/httpapi/**", "${base-path}/console/**", "!$test"]
          <<: *layer
          allow: [github.com/streamsql/streamsql/httpapi, github.com/streamsql/streamsql/console, *endpoint, *engine, *planner, *catalog, *connector, *exec, *parser, *storage, *window, *memory, *vector, *sqlerr]
        script:
          files: ["${base-path}/script/**", "${base-path}/demo/**", "!$test"]
          <<: *layer
          allow: [github.com/streamsql/streamsql/script, *engine, *planner, *catalog, *connector, *exec, *parser, *storage, *window, *memory, *vector, *sqlerr]
        library:
          files: ["${base-path}/*.go", "${base-path}/internal/**", "!$test"]
          <<: *layer
          allow: [github.com/streamsql/streamsql/internal, *endpoint, *engine, *planner, *catalog, *connector, *exec, *parser, *storage, *window, *memory, *vector, *sqlerr]
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
