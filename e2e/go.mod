module github.com/intentd/intentd/e2e

go 1.26.0

require github.com/intentd/intentd v0.0.0

replace github.com/intentd/intentd => ../
