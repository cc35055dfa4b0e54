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
    # The import table of docs/architecture.md. Tests may reach further, to run on a real store or server.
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
        integration-is-on-top:
          files: ["$all", "!**/integration/**"]
          deny:
            - {pkg: jmsgate/integration, desc: only integration/ may import it}
        # This also holds for a new package that has no rule below.
        parts-of-the-gateway:
          files: ["**/gateway/*/**", "!**/gateway/gatewaytest/**", "!$test"]
          deny:
            - {pkg: jmsgate/adapters, desc: only package gateway chooses a backend}
            - {pkg: jmsgate/gateway$, desc: package gateway is built from its parts}
        # From here on, a package may import of the project only what allow lists.
        # An entry is a prefix unless it ends in $, and none may be a prefix of another.
        codecs: &only
          list-mode: lax
          deny:
            - {pkg: jmsgate/, desc: see the table in docs/architecture.md}
          files: ["**/gateway/stomp/frame/**", "**/gateway/amqp/codec/**", "**/gateway/admin/console/**", "!$test"]
        embedded:
          <<: *only
          files: ["**/adapters/embedded/**", "!$test"]
          allow: [jmsgate/semantics, jmsgate/adapters/internal, jmsgate/adapters/embedded]
        kafka:
          <<: *only
          files: ["**/adapters/kafka/**", "!$test"]
          allow: [jmsgate/semantics, jmsgate/adapters/internal, jmsgate/adapters/kafka]
        rabbitmq:
          <<: *only
          files: ["**/adapters/rabbitmq/**", "!$test"]
          allow: [jmsgate/semantics, jmsgate/adapters/internal, jmsgate/adapters/rabbitmq]
        adapters-shared:
          <<: *only
          files: ["**/adapters/{adaptertest,internal}/**", "!$test"]
          allow: [jmsgate/semantics, jmsgate/adapters/internal]
        stomp:
          <<: *only
          files: ["**/gateway/stomp/*.go", "!$test"]
          allow:
            - jmsgate/semantics
            - jmsgate/gateway/auth
            - jmsgate/gateway/dialect
            - jmsgate/gateway/internal
            - jmsgate/gateway/jmsbody
            - jmsgate/gateway/stomp/frame
            - jmsgate/gateway/websocket
        stomp-client:
          <<: *only
          files: ["**/gateway/stomp/client/**", "!$test"]
          allow: [jmsgate/gateway/stomp/frame, jmsgate/gateway/websocket]
        amqp:
          <<: *only
          files: ["**/gateway/amqp/**", "!$test"]
          allow:
            - jmsgate/semantics
            - jmsgate/gateway/amqp/
            - jmsgate/gateway/auth
            - jmsgate/gateway/dialect
            - jmsgate/gateway/internal
            - jmsgate/gateway/jmsbody
        amqp-client:
          <<: *only
          files: ["**/gateway/bridge/amqpclient/**", "!$test"]
          allow: [jmsgate/gateway/amqp/codec]
        on-semantics-alone:
          <<: *only
          files: ["**/gateway/{auth,dialect,fleet,admin/api}/**", "!$test"]
          allow: [jmsgate/semantics]
        jmsbody:
          <<: *only
          files: ["**/gateway/jmsbody/**", "!$test"]
          allow: [jmsgate/semantics, jmsgate/gateway/amqp/codec]
        websocket:
          <<: *only
          files: ["**/gateway/websocket/**", "!$test"]
          allow: [jmsgate/gateway/stomp/frame]
        inbound:
          <<: *only
          files: ["**/gateway/internal/**", "!$test"]
          allow: [jmsgate/semantics, jmsgate/gateway/auth, jmsgate/gateway/websocket]
        bridge:
          <<: *only
          files: ["**/gateway/bridge/*.go", "!$test"]
          allow:
            - jmsgate/semantics
            - jmsgate/gateway/amqp/
            - jmsgate/gateway/bridge/amqpclient
            - jmsgate/gateway/dialect
            - jmsgate/gateway/jmsbody
            - jmsgate/gateway/stomp
        admin:
          <<: *only
          files: ["**/gateway/admin/*.go", "!$test"]
          allow:
            - jmsgate/semantics
            - jmsgate/gateway/admin/
            - jmsgate/gateway/auth
            - jmsgate/gateway/bridge$
            - jmsgate/gateway/jmsbody
        config:
          <<: *only
          files: ["**/gateway/config/**", "!$test"]
          allow: [jmsgate/semantics, jmsgate/gateway/auth, jmsgate/gateway/bridge$, jmsgate/gateway/dialect]
        activemq:
          <<: *only
          files: ["**/gateway/activemq/**", "!$test"]
          allow: [jmsgate/semantics, jmsgate/gateway/auth, jmsgate/gateway/bridge$]
        bench:
          <<: *only
          files: ["**/gateway/bench/**", "!$test"]
          allow: [jmsgate/gateway/amqp/codec, jmsgate/gateway/bridge/amqpclient, jmsgate/gateway/stomp/]
        gatewaytest:
          <<: *only
          files: ["**/gateway/gatewaytest/**", "!$test"]
          allow: [jmsgate/gateway$, jmsgate/gateway/admin/api, jmsgate/gateway/config]
        gateway:
          <<: *only
          files: ["**/gateway/*.go", "!$test"]
          allow:
            - jmsgate/semantics
            - jmsgate/adapters/embedded
            - jmsgate/adapters/kafka
            - jmsgate/adapters/rabbitmq
            - jmsgate/gateway/
        command:
          <<: *only
          files: ["**/cmd/jmsgate/**", "!$test"]
          allow: [jmsgate/cmd/jmsgate/internal, jmsgate/gateway, jmsgate/semantics/spelling]
  exclusions:
    presets: [std-error-handling]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
