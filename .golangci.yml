version: "2"

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - exhaustive
    - gochecknoinits
    - gocritic
    - lll
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  exclusions:
    presets:
      - std-error-handling
    rules:
      # A row of a table test is easier to read whole.
      - path: _test\.go
        linters: [lll]
      # A request and a result are named for their command, also in a package that has only one.
      - text: (Request|Result) by other packages, and that stutters
        linters: [revive]
  settings:
    exhaustive:
      default-signifies-exhaustive: true
      # No switch is about every error.
      ignore-enum-types: errcode\.Code$
    gocritic:
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          rules: ${config-path}/internal/lint/rules.go
          failOn: all
    lll:
      line-length: 120
      tab-width: 4
    # TestImportsRunOneWay holds the order of the project's own packages.
    depguard:
      rules:
        flags-belong-to-cmd:
          files: ["$all", "!**/cmd/**"]
          deny:
            - pkg: github.com/spf13/cobra
              desc: flags belong to cmd
        ndjson-stands-alone:
          files: ["**/ndjson/*.go", "!$test"]
          deny:
            - pkg: github.com/notch/notch
              desc: ndjson knows nothing of tasks
        commands-go-through-state:
          files: ["**/cmd/internal/**"]
          deny:
            - pkg: github.com/notch/notch/internal/git
              desc: a command calls state or hooks, never git
        pure-decisions:
          files: ["**/state/internal/flow/**", "**/state/internal/risky/*.go", "**/state/internal/invariant/*.go", "**/state/internal/record/*.go", "**/state/internal/tier/*.go", "**/state/internal/rubric/*.go", "!$test"]
          deny:
            - pkg: os
              desc: decisions do no I/O
            - pkg: github.com/notch/notch/internal/git
              desc: decisions do no I/O
        one-package-speaks-git:
          files: ["$all", "!**/internal/git/**"]
          deny:
            - pkg: github.com/go-git
              desc: only internal/git imports go-git
        few-packages-start-programs:
          files: ["$all", "!$test", "!**/internal/git/**", "!**/internal/process/**", "!**/state/internal/check/**", "!**/cmd/internal/demo/**", "!**/bench/**"]
          deny:
            - pkg: os/exec
              desc: programs are started by internal/git, process, check, the demo and the benchmark alone

formatters:
  enable:
    - gofmt
