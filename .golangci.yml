version: "2"

run:
  build-tags: [integration]

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - usetesting
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Who may import what. Tests may reach further, to run on a real store or server.
    depguard:
      rules:
        semantics:
          files: ["**/semantics/**", "!$test"]
          list-mode: strict
          allow: [$gostd, golang.org/x/sync, golang.org/x/time, github.com/robfig/cron/v3, jmsgate/semantics]
        semantics-has-no-socket:
          files: ["**/semantics/**"]
          deny:
            - {pkg: net$, desc: semantics knows no socket}
            - {pkg: net/http, desc: semantics knows no wire format}
        adapters:
          files: ["**/adapters/**", "!$test"]
          deny:
            - {pkg: jmsgate/gateway, desc: an adapter knows no protocol}
        front-ends:
          files: ["**/gateway/{stomp,amqp,dialect,config}/**", "!$test"]
          deny:
            - {pkg: jmsgate/adapters, desc: only package gateway chooses a backend}
        command:
          files: ["**/cmd/**", "!$test"]
          list-mode: lax
          allow: [jmsgate/semantics/spelling]
          deny:
            - {pkg: jmsgate/adapters, desc: the command goes through package gateway}
            - {pkg: jmsgate/semantics, desc: the command goes through package gateway}
  exclusions:
    presets: [std-error-handling]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
