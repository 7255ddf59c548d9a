package xml

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/fn/internal/fntest"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

var documents = map[string]string{
	`<a id="1"><b>x &amp; y</b><c k='v'>t</c><b/></a>`:                                          `{"a":{"@id":"1","b":["x & y",""],"c":{"@k":"v","#text":"t"}}}`,
	"\ufeff<?xml version=\"1.0\"?>\r\n<!-- c --><a>\r\n <b> x\r\ny </b>\r\n</a >\r\n<!-- d -->": `{"a":{"b":" x\ny "}}`,
	`<a>x<!-- < --><![CDATA[<&amp;]]><?p ?>&#x1F600;&#65;&quot;</a>`:                            `{"a":"x<&amp;😀A\""}`,
	`<a> one <b>two</b> three </a>`:                                                             `{"a":{"b":"two","#text":"one  three"}}`,
	"<n:a xmlns:n=\"u\" b=\">\t&#9;\"><b>\xff</b></n:a>":                                        `{"n:a":{"@xmlns:n":"u","@b":"> \t","b":"` + "\ufffd" + `"}}`,
	`<!DOCTYPE a SYSTEM "x>" [<!-- ' --><!ENTITY e "]>">]><a>&lt;</a>`:                          `{"a":"<"}`,
	`<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>`:                                                  "fails: parse_xml: an &",
	`<a>&#xD800;</a>`: "fails: an &", `<a b="&"/>`: "fails: an &",
	``: "fails: does not start", `x<a/>`: "fails: does not start", `<a/><a/>`: "fails: more after",
	`<a><b></a>`: "fails: does not match", `<a></ab>`: "fails: does not match",
	`<a><b>x`: "fails: ends before", `<a b="`: "fails: ends before", `<a></a`: "fails: ends before",
	`<a b=1 />`: "fails: malformed", `<a b="1" b="2"/>`: "fails: attribute twice",
}

const logon = `<Event xmlns="http://schemas.microsoft.com/win/2004/08/events/event">
 <System><Provider Name="P" Guid="{1}"/><EventID Qualifiers="0">4624</EventID><TimeCreated SystemTime="T"/><Correlation/></System>
 <EventData Name="N"><Data Name="Name">kim</Data><Data Name="Path">C:\a &amp; b</Data><Data Name="Empty"/></EventData>
</Event>`

var events = map[string]string{
	logon: `{"System":{"Provider":{"Name":"P","Guid":"{1}"},"EventID":"4624","Qualifiers":"0","TimeCreated":{"SystemTime":"T"},"Correlation":{}},` +
		`"EventData":{"@Name":"N","Name":"kim","Path":"C:\\a & b","Empty":""}}`,
	`<Event><System/><EventData><Data>x</Data><Binary>00</Binary></EventData></Event>`:                `{"System":{},"EventData":{"Data":["x"],"Binary":"00"}}`,
	`<Event><System/><EventData><Data Name='a"'>1</Data><Data Name='a"'>2</Data></EventData></Event>`: `{"System":{},"EventData":{"a\"":["1","2"]}}`,
	`<e:Event xmlns:e="u"><e:System/><e:EventData/></e:Event>`:                                        `{"System":{},"EventData":{}}`,
	`<Event><System/><UserData><Cleared xmlns="u"><User>kim</User></Cleared></UserData></Event>`:      `{"System":{},"UserData":{"xml_name":"Cleared","User":"kim"}}`,
	`<Event><System/><UserData><Data Name="a">1</Data></UserData></Event>`:                            `{"System":{},"UserData":{"a":"1"}}`,
	`<134>Jan  4 10:00:00 host sysmon: <Event><System><EventID>1</EventID></System></Event>`:          `{"System":{"EventID":"1"}}`,

	`<Event/>`: "fails: parse_winlog: the XML is not an Event", `<a><System/></a>`: "fails: not an Event",
}

func TestParse(t *testing.T)  { fntest.OnTexts(t, Parse, documents) }
func TestWinlog(t *testing.T) { fntest.OnTexts(t, Winlog, events) }

func TestLimits(t *testing.T) {
	nested := func(open string, depth int) string {
		return strings.Repeat(open, depth) + strings.Repeat("</a>", depth)
	}
	fntest.OnTexts(t, Parse, map[string]string{
		nested("<a>", 64):                            strings.Repeat(`{"a":`, 64) + `""` + strings.Repeat("}", 64),
		nested("<a>", 65):                            "fails: limits.depth",
		nested("<a>", 100000):                        "fails: limits.depth",
		nested("<a><a/>", 40):                        "fails: limits.depth", // each level is a record and a list
		"<a>" + strings.Repeat("x", 1<<20) + "</a>":  "fails: limits.event_size",
		"<a>" + strings.Repeat(`"`, 600000) + "</a>": "fails: limits.event_size",
	})
}

func TestVeryManyElements(t *testing.T) {
	const many = 40000
	var text strings.Builder
	for i := range many {
		fmt.Fprintf(&text, "<same/>x<k%d/>", i)
	}
	root := Parse(fntest.NewContext(), value.String("<a>"+text.String()+"</a>")).Field("a")
	if root.Count() != many+2 || root.Field("same").Count() != many {
		t.Errorf("there are %d fields, and %d of the same", root.Count(), root.Field("same").Count())
	}
}

var wanted = []scan.Path{
	{"a", "b"}, {"a", "b", "c"}, {"a", "@id"}, {"a", "id"}, {"a", "#text"}, {"a", "c", "#text"}, {"a"}, {"a", "b", "#text"}, {"a", ""},
	{"System", "EventID"}, {"System", "Provider", "Name"}, {"EventData", "Data"}, {"EventData"}, {"EventData", "@Name"}, {"UserData", "User"},
}

func FuzzPickersAgreeWithTheirFunctions(f *testing.F) {
	for _, texts := range []map[string]string{documents, events} {
		for text := range texts {
			f.Add(text)
		}
	}
	functions := map[*Picker]fntest.Unary{NewPicker(wanted): Parse, NewWinlogPicker(wanted): Winlog}
	f.Fuzz(func(t *testing.T, text string) {
		for picker, function := range functions {
			c := fntest.NewContext()
			whole := function(c, value.String(text))
			failure := c.TakeFailure()
			if strings.Contains(failure, "limits.") {
				continue
			}
			if c.Encode(c.Sniff(c.Encode(whole))) != c.Encode(whole) {
				t.Fatalf("%s is not tidy JSON", c.Encode(whole))
			}
			picked := picker.Pick(c, value.String(text))
			pickFailure := c.TakeFailure()
			for slot, path := range wanted {
				want := whole
				for _, key := range path {
					want = want.Field(key)
				}
				if c.Encode(picked[slot]) != c.Encode(want) || pickFailure != failure {
					t.Fatalf("%q is %s, want %s; the failure is %q, want %q", path, c.Encode(picked[slot]), c.Encode(want), pickFailure, failure)
				}
			}
		}
	})
}

func TestThePickerDoesNotAllocate(t *testing.T) {
	c, picker := fntest.NewContext(), NewWinlogPicker(wanted)
	allocations := testing.AllocsPerRun(10, func() {
		picker.Pick(c, value.String(logon))
		c.Release(0)
	})
	if allocations != 0 {
		t.Errorf("it allocates %v times", allocations)
	}
}

func BenchmarkWinlog(b *testing.B) {
	var data strings.Builder
	for i := range 24 {
		fmt.Fprintf(&data, `<Data Name="Field%s">some value %d</Data>`, strings.Repeat(string(rune('a'+i)), 1+i%9), i)
	}
	text := strings.Replace(logon, "</EventData>", data.String()+"</EventData>", 1)
	c := fntest.NewContext()
	picker := NewWinlogPicker([]scan.Path{{"System", "EventID"}, {"EventData", "Path"}, {"EventData", "Fielda"}})
	for name, run := range map[string]func(){
		"whole": func() { Winlog(c, value.String(text)) },
		"pick":  func() { picker.Pick(c, value.String(text)) },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				run()
				c.Release(0)
			}
		})
	}
}
