version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, durationcheck, errorlint, gocritic, intrange, misspell, modernize, nilerr, revive, unconvert, unparam, usestdlibvars, usetesting, wastedassign]
  settings:
    errcheck:
      # A failed write to a terminal or to a client that has left has no one to be reported to.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, (net/http.ResponseWriter).Write]
  exclusions:
    presets: [std-error-handling]
    rules:
      # An embedded hidden.Part is reached only through that package's generic functions, which the linter does not follow.
      - linters: [unused]
        text: (field|type) (recipient|answerShape|runnable|parsed) is unused
      # Tests join a few short texts, which reads better than a builder.
      - linters: [modernize]
        path: _test\.go
        text: ^stringsbuilder
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
