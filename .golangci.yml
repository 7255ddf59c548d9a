version: "2"
run:
  build-tags: [integration]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    gocritic:
      # Both guess from the shape of a call, and append-style encoders have that shape on purpose.
      disabled-checks: [appendAssign, argOrder]
    staticcheck:
      dot-import-whitelist: [github.com/pipec-dev/pipec/internal/programtest]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: disable
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
