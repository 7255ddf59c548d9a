package spectest

import (
	"encoding/xml"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/pipec-dev/pipec/compiler/model"
)

// Result is how one test went. It has passed if it has no Problems.
type Result struct {
	*model.Test
	Problems []string
	// Written has the golden files that the test has changed.
	Written  []string
	Duration time.Duration
}

// Results holds one Result for each test.
type Results []Result

// Failures counts the tests that failed.
func (r Results) Failures() (count int) {
	for _, result := range r {
		count += min(len(result.Problems), 1)
	}
	return count
}

// Text gives the report for people.
func (r Results) Text() string {
	var out strings.Builder
	for _, result := range r {
		if result.Problems == nil {
			fmt.Fprintf(&out, "ok    %s\n", result.Name)
		} else {
			fmt.Fprintf(&out, "FAIL  %s (%s:%d)\n      %s\n", result.Name, result.Pos.File, result.Pos.Line, strings.Join(result.Problems, "\n      "))
		}
		for _, path := range result.Written {
			fmt.Fprintf(&out, "      wrote %s\n", path)
		}
	}
	return strings.Map(withoutControls, out.String())
}

// withoutControls keeps a quoted input from steering the terminal.
func withoutControls(r rune) rune {
	if unicode.IsControl(r) && r != '\n' && r != '\t' {
		return unicode.ReplacementChar
	}
	return r
}

// Summary counts the tests in one line.
func (r Results) Summary() string {
	return fmt.Sprintf("%d passed, %d failed", len(r)-r.Failures(), r.Failures())
}

// Suite is the Results of one spec, under a name.
type Suite struct {
	Name    string
	Results Results
}

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Line    int           `xml:"line,attr"`
	Seconds string        `xml:"time,attr"`
	Failure *junitFailure `xml:"failure"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit gives the report for a CI system.
func JUnit(suites []Suite) []byte {
	var all struct {
		XMLName xml.Name `xml:"testsuites"`
		Suites  []junitSuite
	}
	for _, suite := range suites {
		all.Suites = append(all.Suites, suite.Results.junit(suite.Name))
	}
	text, _ := xml.MarshalIndent(all, "", "  ") // these types always encode
	return fmt.Appendf(nil, "%s%s\n", xml.Header, text)
}

func (r Results) junit(name string) junitSuite {
	suite := junitSuite{Name: name, Tests: len(r), Failures: r.Failures()}
	for _, result := range r {
		c := junitCase{Name: result.Name, Class: name, File: result.Pos.File, Line: result.Pos.Line, Seconds: fmt.Sprintf("%.3f", result.Duration.Seconds())}
		if result.Problems != nil {
			c.Failure = &junitFailure{result.Problems[0], strings.Join(result.Problems, "\n")}
		}
		suite.Cases = append(suite.Cases, c)
	}
	return suite
}
