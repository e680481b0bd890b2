package rediscache_test

import (
	"log"
	"os"

	"github.com/intentd/intentd/engine/rediscache"
	"github.com/intentd/intentd/loader"
)

func ExampleOpen() {
	cache, err := rediscache.Open(os.Getenv("REDIS_URL"))
	if err != nil {
		log.Fatal(err)
	}
	catalog, err := loader.Open("intents", loader.WithCache(cache))
	if err != nil {
		log.Fatal(err)
	}
	defer cache.Close()
	defer catalog.Close()
}
