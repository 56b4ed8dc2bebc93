version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        test-libraries-stay-in-tests:
          files: ["!$test"]
          deny:
            - pkg: github.com/stretchr/testify
              desc: test libraries must not be linked into shipped code
            - pkg: pgregory.net/rapid
              desc: test libraries must not be linked into shipped code
    errcheck:
      exclude-functions:
        # Text for a person, where nothing can be done about a failure.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        # What was only read has nothing left to lose.
        - (io.ReadCloser).Close
    nolintlint:
      require-explanation: true
      require-specific: true

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
