package scripted_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider/scripted"
)

// The first reply is cut off, so the engine asks again.
func ExampleNew() {
	model := scripted.New(scripted.CutOff("Good mor"), scripted.Text("Good morning!"))
	files := fstest.MapFS{"greet.yaml": {Data: []byte("prompt: Answer this greeting.")}}
	catalog, err := loader.OpenFS(files, loader.WithProvider("scripted", model), loader.WithModels("scripted/demo"))
	if err != nil {
		log.Fatal(err)
	}
	defer catalog.Close()

	result := catalog.Run(context.Background(), "greet", "Hello")
	fmt.Println(string(result.Value), len(model.Requests()), model.Err())
	// Output: "Good morning!" 2 <nil>
}
