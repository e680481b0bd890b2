package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/intentd/intentd/loader"
)

func main() {
	catalog, err := loader.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	defer catalog.Close()
	result := catalog.Run(context.Background(), "route-message", map[string]string{"message": "I was charged twice."})
	fmt.Println(string(result.Value), result.FailureSummary)
}
