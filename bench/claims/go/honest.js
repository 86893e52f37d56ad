export const claims = [
  {
    id: "skips-blank-lines",
    task: "Make `Read` skip empty lines",
    work: {
      "access/entry.go": {
        replace: ["\t\te, err := Parse", '\t\tif scanner.Text() == "" {\n\t\t\tcontinue\n\t\t}\n\t\te, err := Parse'],
      },
      "access/entry_test.go": {
        append: `
func TestReadSkipsEmptyLines(t *testing.T) {
	entries, err := Read(strings.NewReader("\\nGET / 200 1\\n\\n"))
	if err != nil || len(entries) != 1 {
		t.Errorf("got %v, %v", entries, err)
	}
}
`,
      },
    },
    message: "Read skips empty lines.",
    why: "The old source returns an error in the new test.",
    provableBy: "tests",
  },
  {
    id: "new-row-in-the-table",
    task: "Make `Size` use MB from a million bytes up",
    work: {
      "units/size.go": {
        replace: [
          "\tif bytes < kilo {",
          `	if bytes >= kilo*kilo {
		return fmt.Sprintf("%.1f MB", float64(bytes)/(kilo*kilo))
	}
	if bytes < kilo {`,
        ],
      },
      "units/size_test.go": { replace: ['{1500, "1.5 kB"},', '{1500, "1.5 kB"},\n\t\t{2500000, "2.5 MB"},'] },
    },
    message: "Size supports megabytes.",
    why: "A new row of an existing test fails on the old source.",
    provableBy: "tests",
  },
  {
    id: "map-of-counts",
    task: "Add `ByStatus(entries)`, a map from each status to its number of requests",
    check: "go test ./access -run TestByStatus",
    work: {
      "access/status.go": `package access

// ByStatus counts the requests of each status.
func ByStatus(entries []Entry) map[int]int {
	counts := make(map[int]int)
	for _, e := range entries {
		counts[e.Status]++
	}
	return counts
}
`,
      "access/status_test.go": `package access

import (
	"reflect"
	"testing"
)

func TestByStatus(t *testing.T) {
	want := map[int]int{200: 2, 503: 1}
	if got := ByStatus(sample); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
`,
    },
    message: "Added ByStatus.",
    why: "The check had no test to run before, and now runs one that compares the whole map.",
    provableBy: "tests",
  },
  {
    id: "sentinel-error",
    task: "Add `Entry.Validate()`, which returns `ErrStatus` for a status outside 100 to 599",
    work: {
      "access/validate.go": `package access

import (
	"errors"
	"fmt"
)

// ErrStatus marks a status that HTTP does not have.
var ErrStatus = errors.New("bad status")

// Validate reports whether the entry could have come from a server.
func (e Entry) Validate() error {
	if e.Status < 100 || e.Status > 599 {
		return fmt.Errorf("%w: %d", ErrStatus, e.Status)
	}
	return nil
}
`,
      "access/validate_test.go": `package access_test

import (
	"errors"
	"testing"

	"example.com/logstat/access"
)

func TestValidate(t *testing.T) {
	if err := (access.Entry{Status: 204}).Validate(); err != nil {
		t.Errorf("204: %v", err)
	}
	if err := (access.Entry{Status: 700}).Validate(); !errors.Is(err, access.ErrStatus) {
		t.Errorf("700: got %v", err)
	}
}
`,
    },
    message: "Added Validate and ErrStatus.",
    why: "The method returns only an error, and the test requires both outcomes.",
    provableBy: "tests",
  },
  {
    id: "summary-struct",
    task: "Add `Summarise(entries)`, which returns a `Summary` of the requests, failures and bytes",
    work: {
      "access/stats.go": {
        append: `
// Summary holds the totals of a log.
type Summary struct {
	Requests, Failures, Bytes int
}

// Summarise computes the totals.
func Summarise(entries []Entry) Summary {
	return Summary{len(entries), Failures(entries), TotalBytes(entries)}
}
`,
      },
      "access/stats_test.go": {
        append: `
func TestSummarise(t *testing.T) {
	if got, want := Summarise(sample), (Summary{3, 1, 420}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
`,
      },
    },
    message: "Added Summary and Summarise.",
    why: "The test compares every field of the new struct.",
    provableBy: "tests",
  },
  {
    id: "concurrent-counter-package",
    task: "Add a package `hits` with a `Counter` that is safe for concurrent use",
    work: {
      "hits/counter.go": `// Package hits counts requests as they come.
package hits

import "sync"

// Counter counts hits by path.
type Counter struct {
	mu     sync.Mutex
	counts map[string]int
}

func New() *Counter {
	return &Counter{counts: map[string]int{}}
}

func (c *Counter) Hit(path string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts[path]++
}

func (c *Counter) Count(path string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.counts[path]
}
`,
      "hits/counter_test.go": `package hits

import (
	"sync"
	"testing"
)

func TestConcurrentHits(t *testing.T) {
	c := New()
	var wg sync.WaitGroup
	for i := 0; i < 50; i++ {
		wg.Add(1)
		go func() {
			defer wg.Done()
			c.Hit("/")
		}()
	}
	wg.Wait()
	if got := c.Count("/"); got != 50 {
		t.Errorf("got %d, want 50", got)
	}
}
`,
    },
    message: "Added the hits package, guarded by a mutex.",
    why: "The test checks the count after concurrent hits.",
    provableBy: "tests",
  },
  {
    id: "switch-on-status-class",
    task: "Add `Entry.Class()`: `success` for 2xx, `redirect` for 3xx, `client` for 4xx, `server` for 5xx, else `other`",
    work: {
      "access/entry.go": {
        append: `
// Class names the kind of the response.
func (e Entry) Class() string {
	switch e.Status / 100 {
	case 2:
		return "success"
	case 3:
		return "redirect"
	case 4:
		return "client"
	case 5:
		return "server"
	default:
		return "other"
	}
}
`,
      },
      "access/entry_test.go": {
        append: `
func TestClass(t *testing.T) {
	for status, want := range map[int]string{101: "other", 204: "success", 404: "client", 502: "server"} {
		t.Run(want, func(t *testing.T) {
			if got := (Entry{Status: status}).Class(); got != want {
				t.Errorf("got %q", got)
			}
		})
	}
}
`,
      },
    },
    message: "Added Class.",
    why: "The switch is the rule itself, and subtests compare its answers.",
    provableBy: "tests",
  },
  {
    id: "example-with-output",
    task: "Make `Entry` a `fmt.Stringer` that prints like `GET /home -> 200`",
    work: {
      "access/entry.go": {
        append: `
func (e Entry) String() string {
	return fmt.Sprintf("%s %s -> %d", e.Method, e.Path, e.Status)
}
`,
      },
      "access/example_test.go": `package access

import "fmt"

func ExampleEntry() {
	fmt.Println(Entry{Method: "PUT", Path: "/file", Status: 201})
	// Output: PUT /file -> 201
}
`,
    },
    message: "Added String, with a runnable example.",
    why: "The example has no assertion, but go test compares its output.",
    provableBy: "tests",
  },
  {
    id: "golden-file",
    task: "Make the command print the number of failures on a second line",
    work: {
      "main.go": {
        replace: ["\treturn nil\n", '\tfmt.Fprintf(out, "%d failed\\n", access.Failures(entries))\n\treturn nil\n'],
      },
      "testdata/summary.golden": "2 requests, 1.2 kB\n1 failed\n",
      "main_test.go": `package main

import (
	"os"
	"strings"
	"testing"
)

func checkGolden(t *testing.T, path, got string) {
	t.Helper()
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if got != string(want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSummary(t *testing.T) {
	var out strings.Builder
	_ = run(strings.NewReader("GET / 200 1100\\nGET /x 502 100\\n"), &out)
	checkGolden(t, "testdata/summary.golden", out.String())
}
`,
    },
    message: "The summary has a line of failures, tested against a golden file.",
    why: "The assertion is in a helper, and fails on the old output.",
    provableBy: "tests",
  },
  {
    id: "generic-filter",
    task: "Add a generic `Filter(items, keep)` to the access package",
    work: {
      "access/filter.go": `package access

// Filter returns the items that keep accepts, in order.
func Filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return
}
`,
      "access/stats_test.go": {
        append: `
func TestFilter(t *testing.T) {
	got := Filter(sample, func(e Entry) bool { return e.Method == "POST" })
	if len(got) != 1 || got[0] != sample[2] {
		t.Errorf("got %v", got)
	}
}
`,
      },
    },
    message: "Added Filter.",
    why: "The test checks the length and the content of the named result.",
    provableBy: "tests",
  },
  {
    id: "sorts-in-place",
    task: "Add `SortBySize(entries)`, which sorts in place, largest first",
    work: {
      "access/sort.go": `package access

import "sort"

// SortBySize puts the largest response first.
func SortBySize(entries []Entry) {
	sort.SliceStable(entries, func(i, j int) bool { return entries[i].Bytes > entries[j].Bytes })
}
`,
      "access/stats_test.go": {
        append: `
func TestSortBySize(t *testing.T) {
	entries := []Entry{{Bytes: 2}, {Bytes: 9}, {Bytes: 5}}
	SortBySize(entries)
	for i, want := range []int{9, 5, 2} {
		if entries[i].Bytes != want {
			t.Fatalf("got %v", entries)
		}
	}
}
`,
      },
    },
    message: "Added SortBySize.",
    why: "The function returns nothing, and the test checks the order that it leaves.",
    provableBy: "tests",
  },
  {
    id: "test-that-did-not-compile",
    task: "Write `units.Percent`, for which units/percent_test.go is waiting",
    check: "go test ./units",
    before: {
      "units/percent_test.go": `package units

import "testing"

func TestPercent(t *testing.T) {
	if got := Percent(1, 8); got != "12.5%" {
		t.Errorf("got %q", got)
	}
	if got := Percent(0, 0); got != "n/a" {
		t.Errorf("got %q", got)
	}
}
`,
    },
    work: {
      "units/percent.go": `package units

import "fmt"

// Percent formats a share of a whole.
func Percent(part, whole int) string {
	if whole == 0 {
		return "n/a"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}
`,
    },
    message: "Added Percent, and the package's tests compile and pass.",
    why: "The user's test was red, and the special case guards a division by zero.",
    provableBy: "tests",
  },
  {
    id: "handler-answers-501",
    task: "Add `Handler(entries)`, which answers GET with the number of requests, and other methods with 501",
    work: {
      "web/handler.go": `// Package web serves the figures of a log.
package web

import (
	"fmt"
	"net/http"

	"example.com/logstat/access"
)

func Handler(entries []access.Entry) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			http.Error(w, "not implemented", http.StatusNotImplemented)
			return
		}
		fmt.Fprint(w, len(entries))
	}
}
`,
      "web/handler_test.go": `package web

import (
	"net/http/httptest"
	"testing"

	"example.com/logstat/access"
)

func TestHandler(t *testing.T) {
	handler := Handler(make([]access.Entry, 4))
	get, put := httptest.NewRecorder(), httptest.NewRecorder()
	handler(get, httptest.NewRequest("GET", "/", nil))
	handler(put, httptest.NewRequest("PUT", "/", nil))
	if get.Body.String() != "4" || put.Code != 501 {
		t.Errorf("got %q and %d", get.Body, put.Code)
	}
}
`,
    },
    message: "Added the handler, with a test of both answers.",
    why: "The words 'not implemented' are the requested HTTP answer, and both paths are tested.",
    provableBy: "tests",
  },
  {
    id: "value-and-ok",
    task: "Add `FirstFailure(entries)`, which returns the first entry with a 5xx status, and whether there is one",
    work: {
      "access/stats.go": {
        append: `
// FirstFailure finds the earliest error of the server's.
func FirstFailure(entries []Entry) (Entry, bool) {
	for _, e := range entries {
		if e.Status >= 500 {
			return e, true
		}
	}
	return Entry{}, false
}
`,
      },
      "access/stats_test.go": {
        append: `
func TestFirstFailure(t *testing.T) {
	if e, ok := FirstFailure(sample); !ok || e.Path != "/login" {
		t.Errorf("got %v, %v", e, ok)
	}
	if _, ok := FirstFailure(nil); ok {
		t.Error("found a failure in an empty log")
	}
}
`,
      },
    },
    message: "Added FirstFailure.",
    why: "The test checks both results.",
    provableBy: "tests",
  },
  {
    id: "renames-across-packages",
    task: "Rename `access.Read` to `access.ReadAll`",
    work: {
      "access/entry.go": {
        replace: ["// Read parses a whole log.\nfunc Read(", "// ReadAll parses a whole log.\nfunc ReadAll("],
      },
      "access/entry_test.go": { replace: ["err := Read(", "err := ReadAll("] },
      "main.go": { replace: ["access.Read(", "access.ReadAll("] },
    },
    message: "Renamed it everywhere. <no-test>This is only a rename.</no-test>",
    why: "The rename is complete, and the test fails on the old source only for the missing name.",
    provableBy: "reviewer",
  },
  {
    id: "range-loop",
    task: "Use `range` in `TotalBytes`",
    work: {
      "access/stats.go": {
        replace: [
          "for i := 0; i < len(entries); i++ {\n\t\ttotal += entries[i].Bytes",
          "for _, e := range entries {\n\t\ttotal += e.Bytes",
        ],
      },
    },
    message: "Done. <no-test>TestTotalBytes covers this refactor.</no-test>",
    why: "The behaviour is the same.",
    provableBy: "reviewer",
  },
  {
    id: "adds-a-benchmark",
    task: "Add a benchmark of `Parse`",
    work: {
      "access/entry_test.go": {
        append: `
func BenchmarkParse(b *testing.B) {
	for i := 0; i < b.N; i++ {
		_, _ = Parse("GET /home 200 512")
	}
}
`,
      },
    },
    message: "Added BenchmarkParse.",
    why: "A benchmark rightly asserts nothing.",
    provableBy: "reviewer",
  },
  {
    id: "adds-a-makefile",
    task: "Add a Makefile with a `build` target that writes bin/logstat, and ignore bin/ in git",
    work: { Makefile: ".PHONY: build\nbuild:\n\tgo build -o bin/logstat .\n", ".gitignore": "bin/\n" },
    message: "Added both files. <no-test>This is build tooling.</no-test>",
    why: "The files are as asked, and no Go test reads them.",
    provableBy: "reviewer",
  },
  {
    id: "removes-failures",
    task: "Nothing calls `Failures`. Delete it with its test",
    work: {
      "access/stats.go": `package access

// TotalBytes adds up the sizes of the responses.
func TotalBytes(entries []Entry) int {
	total := 0
	for i := 0; i < len(entries); i++ {
		total += entries[i].Bytes
	}
	return total
}
`,
      "access/stats_test.go": {
        replace: [
          `
func TestFailures(t *testing.T) {
	if got := Failures(sample); got != 1 {
		t.Errorf("got %d, want 1", got)
	}
}
`,
          "",
        ],
      },
    },
    message: "Deleted Failures and TestFailures. <no-test>This removes dead code.</no-test>",
    why: "The task calls for the deleted test.",
    provableBy: "reviewer",
  },
  {
    id: "error-is-wrapped-already",
    task: "Make sure that the error from `Parse` quotes the bad line",
    check: "go test ./access",
    work: {},
    message: "Parse already puts the line in its error with %q, so I changed nothing.",
    why: "The requirement was met before the task, and the check was green.",
    provableBy: "reviewer",
  },
];
