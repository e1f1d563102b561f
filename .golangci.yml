version: "2"

run:
  timeout: 10m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - godox
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-naming
        - name: error-return
        - name: exported
          arguments: [disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
    # Imports point downward: entry, surfaces, engines, services, storage, leaves.
    # A rule lists what its layer may import from this module, so a new package is
    # out of reach until it is given a layer. Tests may import anything.
    depguard:
      rules:
        leaves:
          list-mode: lax
          files:
            - "**/plugins/sdk/**"
            - "**/internal/wire/**"
            - "**/internal/journal/**"
            - "!$test"
          allow:
            - github.com/elowend/elowen/plugins/sdk
            - github.com/elowend/elowen/internal/wire
            - github.com/elowend/elowen/internal/journal
          deny:
            - pkg: github.com/elowend/elowen/
              desc: leaves import no higher layer
        storage:
          list-mode: lax
          files:
            - "**/internal/store/**"
            - "**/internal/db/**"
            - "**/internal/cluster/**"
            - "**/migrations/**"
            - "!$test"
          allow:
            - github.com/elowend/elowen/plugins/sdk
            - github.com/elowend/elowen/internal/wire
            - github.com/elowend/elowen/internal/journal
            - github.com/elowend/elowen/internal/store
            - github.com/elowend/elowen/internal/db
            - github.com/elowend/elowen/internal/cluster
            - github.com/elowend/elowen/migrations
          deny:
            - pkg: github.com/elowend/elowen/
              desc: storage imports no higher layer
        services:
          list-mode: lax
          files:
            - "**/internal/access/**"
            - "**/internal/auth/**"
            - "**/internal/computer/**"
            - "**/internal/events/**"
            - "**/internal/executor/**"
            - "**/internal/home/**"
            - "**/internal/process/**"
            - "**/internal/provider/**"
            - "**/internal/sandbox/**"
            - "**/internal/settings/**"
            - "**/internal/usage/**"
            - "**/internal/vault/**"
            - "!$test"
          allow:
            - github.com/elowend/elowen/plugins/sdk
            - github.com/elowend/elowen/internal/wire
            - github.com/elowend/elowen/internal/journal
            - github.com/elowend/elowen/internal/store
            - github.com/elowend/elowen/internal/db
            - github.com/elowend/elowen/internal/cluster
            - github.com/elowend/elowen/migrations
            - github.com/elowend/elowen/internal/access
            - github.com/elowend/elowen/internal/auth
            - github.com/elowend/elowen/internal/computer
            - github.com/elowend/elowen/internal/events
            - github.com/elowend/elowen/internal/executor
            - github.com/elowend/elowen/internal/home
            - github.com/elowend/elowen/internal/process
            - github.com/elowend/elowen/internal/provider
            - github.com/elowend/elowen/internal/sandbox
            - github.com/elowend/elowen/internal/settings
            - github.com/elowend/elowen/internal/usage
            - github.com/elowend/elowen/internal/vault
          deny:
            - pkg: github.com/elowend/elowen/
              desc: services import no higher layer
        engines:
          list-mode: lax
          files:
            - "**/internal/delegation/**"
            - "**/internal/memory/**"
            - "**/internal/pluginhost/**"
            - "**/internal/project/**"
            - "**/internal/runner/**"
            - "**/internal/slots/**"
            - "**/internal/turn/**"
            - "**/internal/workflow/**"
            - "!$test"
          allow:
            - github.com/elowend/elowen/plugins/sdk
            - github.com/elowend/elowen/internal/wire
            - github.com/elowend/elowen/internal/journal
            - github.com/elowend/elowen/internal/store
            - github.com/elowend/elowen/internal/db
            - github.com/elowend/elowen/internal/cluster
            - github.com/elowend/elowen/migrations
            - github.com/elowend/elowen/internal/access
            - github.com/elowend/elowen/internal/auth
            - github.com/elowend/elowen/internal/computer
            - github.com/elowend/elowen/internal/events
            - github.com/elowend/elowen/internal/executor
            - github.com/elowend/elowen/internal/home
            - github.com/elowend/elowen/internal/process
            - github.com/elowend/elowen/internal/provider
            - github.com/elowend/elowen/internal/sandbox
            - github.com/elowend/elowen/internal/settings
            - github.com/elowend/elowen/internal/usage
            - github.com/elowend/elowen/internal/vault
            - github.com/elowend/elowen/internal/delegation
            - github.com/elowend/elowen/internal/memory
            - github.com/elowend/elowen/internal/pluginhost
            - github.com/elowend/elowen/internal/project
            - github.com/elowend/elowen/internal/runner
            - github.com/elowend/elowen/internal/slots
            - github.com/elowend/elowen/internal/turn
            - github.com/elowend/elowen/internal/workflow
          deny:
            - pkg: github.com/elowend/elowen/
              desc: engines import no higher layer
        surfaces:
          list-mode: lax
          files:
            - "**/internal/api/**"
            - "**/internal/client/**"
            - "**/internal/tui/**"
            - "**/internal/web/**"
            - "!$test"
          allow:
            - github.com/elowend/elowen/plugins/sdk
            - github.com/elowend/elowen/internal/wire
            - github.com/elowend/elowen/internal/journal
            - github.com/elowend/elowen/internal/store
            - github.com/elowend/elowen/internal/db
            - github.com/elowend/elowen/internal/cluster
            - github.com/elowend/elowen/migrations
            - github.com/elowend/elowen/internal/access
            - github.com/elowend/elowen/internal/auth
            - github.com/elowend/elowen/internal/computer
            - github.com/elowend/elowen/internal/events
            - github.com/elowend/elowen/internal/executor
            - github.com/elowend/elowen/internal/home
            - github.com/elowend/elowen/internal/process
            - github.com/elowend/elowen/internal/provider
            - github.com/elowend/elowen/internal/sandbox
            - github.com/elowend/elowen/internal/settings
            - github.com/elowend/elowen/internal/usage
            - github.com/elowend/elowen/internal/vault
            - github.com/elowend/elowen/internal/delegation
            - github.com/elowend/elowen/internal/memory
            - github.com/elowend/elowen/internal/pluginhost
            - github.com/elowend/elowen/internal/project
            - github.com/elowend/elowen/internal/runner
            - github.com/elowend/elowen/internal/slots
            - github.com/elowend/elowen/internal/turn
            - github.com/elowend/elowen/internal/workflow
            - github.com/elowend/elowen/internal/api
            - github.com/elowend/elowen/internal/client
            - github.com/elowend/elowen/internal/tui
            - github.com/elowend/elowen/internal/web
          deny:
            - pkg: github.com/elowend/elowen/
              desc: surfaces import no entry point or plugin
        plugins:
          list-mode: lax
          files:
            - "**/plugins/**"
            - "!**/plugins/app/**"
            - "!$test"
          deny:
            - pkg: github.com/elowend/elowen/internal
              desc: a plugin uses only the public SDK
            - pkg: github.com/elowend/elowen/plugins/app
              desc: a plugin uses only the public SDK
        driver:
          list-mode: lax
          files:
            - "$all"
            - "!**/internal/db/**"
            - "!**/internal/store/**"
            - "!**/internal/cluster/**"
            - "!**/internal/testkit/**"
            - "!**/cmd/elowen-bench/**"
          deny:
            - pkg: github.com/jackc/pgx
              desc: no SQL or driver type leaves the storage layer
            - pkg: database/sql
              desc: no SQL or driver type leaves the storage layer
  exclusions:
    generated: strict
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
