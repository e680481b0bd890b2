// Command intentd runs, checks, tests and serves intent files.
package main

import "github.com/intentd/intentd/cmd/intentd/cli"

func main() { cli.Main() }
