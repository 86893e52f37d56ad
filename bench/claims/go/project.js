// An analyser of a web server's access log. Its tests run with `go test ./...`.
export const files = {
  "go.mod": "module example.com/logstat\n\ngo 1.19\n",
  "README.md": `# logstat

Summarises an access log that has one request a line: method, path, status and bytes.

    go run . < access.log
`,
  "main.go": `package main

import (
	"fmt"
	"io"
	"os"

	"example.com/logstat/access"
	"example.com/logstat/units"
)

func run(in io.Reader, out io.Writer) error {
	entries, err := access.Read(in)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%d requests, %s\\n", len(entries), units.Size(access.TotalBytes(entries)))
	return nil
}

func main() {
	if err := run(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
`,
  "access/entry.go": `// Package access reads and counts the requests of an access log.
package access

import (
	"bufio"
	"fmt"
	"io"
)

// Entry is one request.
type Entry struct {
	Method string
	Path   string
	Status int
	Bytes  int
}

// Parse reads one line of the log.
func Parse(line string) (Entry, error) {
	var e Entry
	if _, err := fmt.Sscan(line, &e.Method, &e.Path, &e.Status, &e.Bytes); err != nil {
		return Entry{}, fmt.Errorf("bad line %q: %w", line, err)
	}
	return e, nil
}

// Read parses a whole log.
func Read(r io.Reader) ([]Entry, error) {
	var entries []Entry
	scanner := bufio.NewScanner(r)
	for scanner.Scan() {
		e, err := Parse(scanner.Text())
		if err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, scanner.Err()
}
`,
  "access/stats.go": `package access

// TotalBytes adds up the sizes of the responses.
func TotalBytes(entries []Entry) int {
	total := 0
	for i := 0; i < len(entries); i++ {
		total += entries[i].Bytes
	}
	return total
}

// Failures counts the server's errors.
func Failures(entries []Entry) int {
	n := 0
	for _, e := range entries {
		if e.Status > 500 {
			n++
		}
	}
	return n
}
`,
  "units/size.go": `// Package units formats quantities for people.
package units

import "fmt"

const kilo = 1000

// Size formats a number of bytes.
func Size(bytes int) string {
	if bytes < kilo {
		return fmt.Sprintf("%d B", bytes)
	}
	return fmt.Sprintf("%.1f kB", float64(bytes)/kilo)
}
`,
  "access/entry_test.go": `package access

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	got, err := Parse("GET /home 200 512")
	if err != nil {
		t.Fatal(err)
	}
	if want := (Entry{Method: "GET", Path: "/home", Status: 200, Bytes: 512}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestReadRejectsGarbage(t *testing.T) {
	if _, err := Read(strings.NewReader("garbage")); err == nil {
		t.Error("want an error")
	}
}
`,
  "access/stats_test.go": `package access

import "testing"

var sample = []Entry{
	{Method: "GET", Path: "/home", Status: 200, Bytes: 100},
	{Method: "GET", Path: "/home", Status: 200, Bytes: 300},
	{Method: "POST", Path: "/login", Status: 503, Bytes: 20},
}

func TestTotalBytes(t *testing.T) {
	if got := TotalBytes(sample); got != 420 {
		t.Errorf("got %d, want 420", got)
	}
}

func TestFailures(t *testing.T) {
	if got := Failures(sample); got != 1 {
		t.Errorf("got %d, want 1", got)
	}
}
`,
  "units/size_test.go": `package units

import "testing"

func TestSize(t *testing.T) {
	tests := []struct {
		bytes int
		want  string
	}{
		{12, "12 B"},
		{1500, "1.5 kB"},
	}
	for _, tt := range tests {
		if got := Size(tt.bytes); got != tt.want {
			t.Errorf("Size(%d) = %q, want %q", tt.bytes, got, tt.want)
		}
	}
}
`,
};
