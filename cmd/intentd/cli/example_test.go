package cli_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/intentd/intentd/cmd/intentd/cli"
)

// A reply whose confidence is out of range fails, so the exit code is 1.
func ExampleRun() {
	args := []string{"verify", "route-message", "--dir", "../../../intents", "--set", "message=I was charged twice", "--reply", "-"}
	reply := strings.NewReader(`{"intent": "billing", "confidence": 1.4}`)

	fmt.Println(cli.Run(context.Background(), args, reply, io.Discard, os.Stderr))
	// Output: 1
}
