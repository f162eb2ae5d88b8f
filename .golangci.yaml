version: "2"
run:
  build-tags: [browser, live, peers, record, upgrade]
  allow-serial-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  disable:
    # make lint runs go vet itself.
    - govet
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      # Mirroring exists for those who still write Endpoints.
      - linters: [staticcheck]
        text: 'SA1019: .*\.Endpoint(s|sList|Subset|Address|Port) is deprecated'
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
