package e2e_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"

	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/model"
	. "github.com/pipec-dev/pipec/internal/programtest"
)

// callOnFields gives a call whose first argument is the field a, and whose others are b, or constants where they must be.
func callOnFields(f function.Function) string {
	constants := map[function.Form]string{function.Pattern: "'(?P<g>.)'", function.Secret: "secret('KEY')", function.Constant: "'%Y'"}
	var args []string
	for i, param := range f.Params {
		if param.Optional && param.Form != function.Value {
			break
		}
		switch {
		case param.Choices != nil:
			args = append(args, "'"+param.Choices[0]+"'")
		case param.Form == function.Predicate && param.Kinds == model.Bool:
			args = append(args, "# == 1")
		case param.Form == function.Predicate:
			args = append(args, "[#, b, b, b]")
		case constants[param.Form] != "":
			args = append(args, constants[param.Form])
		case param.Form != function.Value && param.Form != function.Networks:
			args = append(args, "'%{WORD:w}'")
		case i == 0:
			args = append(args, "a")
		default:
			args = append(args, "b")
		}
	}
	return f.Name + "(" + strings.Join(args, ", ") + ")"
}

func TestEveryFailureNamesItsFunction(t *testing.T) {
	t.Parallel()
	type failing struct{ name, expression string }
	var calls []failing
	for _, f := range function.All() {
		if f.Fails && !f.Aggregate {
			calls = append(calls, failing{f.Name, callOnFields(f)})
		}
	}
	for _, operator := range []string{"+", "-", "*", "/", "%", "**"} {
		calls = append(calls, failing{operator, "a " + operator + " b"})
	}
	calls = append(calls, failing{"-", "-a"}, failing{"+", "now() + duration('1s') * 1e300"})

	// Each call is on the line whose number is its index plus firstLine.
	const firstLine = 2
	spec := `pipelines: a: [{from: "in"},` + "\n"
	for _, call := range calls {
		spec += fmt.Sprintf(`{fork: [{select: x: %q}, {to: "out"}]},`+"\n", call.expression)
	}
	p := Build(t, spec+`{to: "out"}]
sources: in: driver: "stdin"
limits: event_size: 64Ki
dead_letters: {to: "dead", raw: true}
sinks: out: {driver: "file", path: "out"}
sinks: dead: driver: "stdout"`)
	p.Env = []string{"KEY=key"}

	var input strings.Builder
	awkward := []string{`"x"`, "0", "true", "[1,2,3]", `{"k":1}`, "1e308", "1e999", "-1e999", "18446744073709551615", "-9223372036854775808", `"10.0.0.1"`, `"9999-12-31T23:59:59-23:00"`}
	for _, a := range awkward {
		for _, b := range awkward {
			fmt.Fprintf(&input, `{"a":%s,"b":%s}`+"\n", a, b)
		}
	}
	fmt.Fprintf(&input, `{"a":[1,2,3,4,5],"b":%q}`+"\n", strings.Repeat("x", 20000))
	run := p.Run(strings.NewReader(input.String()))

	hasFailed := make([]bool, len(calls))
	placed := regexp.MustCompile(`spec\.cue:(\d+): select x: (.*)`)
	for _, line := range run.Lines() {
		var letter struct{ Reason string }
		Must(t, json.Unmarshal([]byte(line), &letter))
		match := placed.FindStringSubmatch(letter.Reason)
		if match == nil {
			t.Fatalf("%.200s has no place", line)
		}
		number, _ := strconv.Atoi(match[1])
		call, reason := calls[number-firstLine], strings.TrimPrefix(match[2], "cannot apply ")
		hasFailed[number-firstLine] = true
		if !strings.HasPrefix(reason, call.name+":") && !strings.HasPrefix(reason, call.name+" ") {
			t.Errorf("%s fails with %q", call.expression, match[2])
		}
	}
	for i, call := range calls {
		if !hasFailed[i] {
			t.Errorf("%s never fails", call.expression)
		}
	}
}

func TestAMaxMindFileFromTheEnvironmentIsReloaded(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "file", path: "in", watch: "20ms"}
tables: geo: {path: {env: "GEO"}, reload: "20ms"}
pipelines: a: [{from: "in"}, {select: country: "lookup('geo', ip).country.iso_code ?? 'none'"}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	p.Env = []string{"GEO=geo"}
	// install replaces the database by one that places a network in a country, and gives its content.
	install := func(country string) []byte {
		tree, err := mmdbwriter.New(mmdbwriter.Options{DatabaseType: "Of" + country, IncludeReservedNetworks: true})
		Must(t, err)
		_, network, _ := net.ParseCIDR("192.0.2.0/24")
		Must(t, tree.Insert(network, mmdbtype.Map{"country": mmdbtype.Map{"iso_code": mmdbtype.String(country)}}))
		var file bytes.Buffer
		_, err = tree.WriteTo(&file)
		Must(t, err)
		p.Append("next", file.String())
		Must(t, os.Rename(p.Path("next"), p.Path("geo")))
		return file.Bytes()
	}
	install("DE")
	run := p.Start()
	p.Append("in", `{"ip":"192.0.2.1"}`+"\n"+`{"ip":"2001:db8::1"}`+"\n"+`{"ip":"-"}`+"\n")
	p.AwaitLines("out", 3)

	content := install("FR")
	run.AwaitLog("OfFR")
	Must(t, os.Truncate(p.Path("geo"), int64(len(content)/2)))
	run.AwaitLog("the old version stays in use")
	p.Append("in", `{"ip":"::ffff:192.0.2.1"}`+"\n")
	p.AwaitLines("out", 4)
	Equal(t, p.Lines("out"), []string{`{"country":"DE"}`, `{"country":"none"}`, `{"country":"none"}`, `{"country":"FR"}`})
}
