// Table runs drivers in turn against the mock and prints Markdown tables of medians.
// Each argument is a driver's shell command.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/e2e/peers/bench"
)

// calls is the number of measured calls per workload, before scaling.
var calls = map[string]float64{"small": 2000, "medium": 800, "large": 24, "medium-repair": 400}

// slowness divides calls for the slower peers, so that runs take about the same time.
var slowness = map[string]float64{"sdk": 1.5, "validated": 1.5, "fantasy": 4, "genkit": 6, "aisdk": 8, "baml": 8}

var probes = []string{"small-missing", "small-extra", "small-type", "small-range", "medium-broken"}

type cell struct {
	workload string
	c        int
}

// verySlow marks the one pairing that does not fit in a default run.
func verySlow(peer string, cl cell) bool { return peer == "baml" && cl.workload == "large" }

var url = flag.String("url", "", "base URL of the mock")

func main() {
	log.SetFlags(0)
	cellList := flag.String("cells", "", "workload:concurrency pairs, separated by spaces or commas")
	rounds := flag.Int("rounds", 3, "rounds")
	scale := flag.Float64("scale", 1, "multiplies the number of calls")
	probe := flag.Bool("probe", false, "show which bad replies each driver rejects, and measure nothing")
	flag.Parse()
	drivers := flag.Args()

	var cells []cell
	for s := range strings.FieldsSeq(strings.ReplaceAll(*cellList, ",", " ")) {
		workload, c, _ := strings.Cut(s, ":")
		if calls[workload] == 0 {
			log.Fatalf("unknown workload %q", workload)
		}
		cells = append(cells, cell{workload, bench.Must(strconv.Atoi(cmp.Or(c, "1")))})
	}
	names := make([]string, len(drivers))
	for i, d := range drivers {
		r, err := drive(d, cell{"small", 1}, 1)
		if err != nil {
			log.Fatalf("%s: %v", d, err)
		}
		names[i] = r.Peer
	}
	if *probe {
		printProbes(drivers, names)
		return
	}

	results := make([][]bench.Result, len(cells)*len(drivers))
	failed := false
	for round := range *rounds {
		log.Printf("round %d of %d", round+1, *rounds)
		for ci, cl := range cells {
			for k := range drivers {
				i := (k + round) % len(drivers) // a different driver goes first each round
				n := max(int(calls[cl.workload]**scale/cmp.Or(slowness[names[i]], 1)), 2*cl.c)
				if verySlow(names[i], cl) {
					if *scale <= 1 {
						continue
					}
					n = cl.c
				}
				r, err := drive(drivers[i], cl, n)
				if err != nil {
					log.Printf("%s, %s, c=%d: %v", names[i], cl.workload, cl.c, err)
					failed = true
					continue
				}
				results[ci*len(drivers)+i] = append(results[ci*len(drivers)+i], r)
			}
		}
	}

	fmt.Println("| workload | c | peer | n | CPU µs/call | CPU min–max | allocs/call | KiB/call | wall µs/call | peak RSS MiB |")
	fmt.Println("| --- | ---: | --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |")
	for ci, cl := range cells {
		for i, name := range names {
			rs := results[ci*len(drivers)+i]
			if verySlow(name, cl) && *scale <= 1 {
				fmt.Printf("| %s | %d | %s | | needs SCALE > 1 | | | | | |\n", cl.workload, cl.c, name)
				continue
			}
			if len(rs) < *rounds {
				fmt.Printf("| %s | %d | %s | | failed %d of %d | | | | | |\n", cl.workload, cl.c, name, *rounds-len(rs), *rounds)
				continue
			}
			cpu := sorted(rs, func(r bench.Result) *float64 { return &r.CPU })
			fmt.Printf("| %s | %d | %s | %d | %s | %.0f–%.0f | %s | %s | %s | %s |\n", cl.workload, cl.c, name, rs[0].N,
				median(cpu, 1), cpu[0], cpu[len(cpu)-1],
				median(sorted(rs, func(r bench.Result) *float64 { return r.Allocs }), 1),
				median(sorted(rs, func(r bench.Result) *float64 { return r.Bytes }), 1024),
				median(sorted(rs, func(r bench.Result) *float64 { return &r.Wall }), 1),
				median(sorted(rs, func(r bench.Result) *float64 { return &r.RSS }), 1))
		}
	}
	if slices.Contains(names, "aisdk") && *scale < 16 {
		fmt.Println("\nThe aisdk rows include JIT warm-up and overstate its cost; quote them only from SCALE=16.")
	}
	if failed {
		os.Exit(1)
	}
}

func printProbes(drivers, names []string) {
	fmt.Printf("| peer | %s |\n|%s\n", strings.Join(probes, " | "), strings.Repeat(" --- |", len(probes)+1))
	for i, d := range drivers {
		fmt.Printf("| %s |", names[i])
		for _, p := range probes {
			verdict := "accepts"
			if _, err := drive(d, cell{p, 1}, 1); err != nil {
				verdict = "rejects"
				if reset() == 0 {
					verdict = "sent nothing"
				}
			}
			fmt.Printf(" %s |", verdict)
		}
		fmt.Println()
	}
}

// drive runs one driver process and checks that its calls reached the mock.
func drive(command string, cl cell, n int) (r bench.Result, err error) {
	reset()
	cmd := exec.Command("bash", "-c", command+` "$@"`, "driver",
		"-url", *url, "-workload", cl.workload, "-n", strconv.Itoa(n), "-c", strconv.Itoa(cl.c))
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return r, fmt.Errorf("%w: %.600s", err, stderr.Bytes())
	}
	if err := json.Unmarshal(out, &r); err != nil {
		return r, fmt.Errorf("the output is not one JSON line: %w", err)
	}
	if r.Peer == "" || r.Workload != cl.workload || r.N != n || r.C != cl.c {
		return r, fmt.Errorf("the output does not match the flags: %s", out)
	}
	want := n
	if strings.HasSuffix(cl.workload, "-repair") {
		want *= 2
	}
	if got := reset(); got < want {
		return r, fmt.Errorf("the mock saw %d requests, expected at least %d", got, want)
	}
	return r, nil
}

func reset() int {
	resp, err := http.Post(*url+"/reset", "", nil)
	bench.Must(0, err)
	defer resp.Body.Close()
	return bench.Decode[int](bench.Must(io.ReadAll(resp.Body)))
}

func sorted(rs []bench.Result, field func(bench.Result) *float64) (values []float64) {
	for _, r := range rs {
		if v := field(r); v != nil {
			values = append(values, *v)
		}
	}
	slices.Sort(values)
	return values
}

func median(values []float64, unit float64) string {
	n := len(values)
	if n == 0 {
		return "–"
	}
	return strconv.FormatFloat(math.Round((values[(n-1)/2]+values[n/2])/2/unit), 'f', 0, 64)
}
