package parse

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/value"
)

func plainKV(c *value.Context, v value.Value) value.Value {
	return KV(c, v, value.Null(), value.Null())
}

func TestKV(t *testing.T) {
	long := strings.Repeat("x", 200)
	for text, want := range map[string]string{
		``:                                       `{}`,
		`word a=1, b=2; c=3,`:                    `{"a":"1","b":"2","c":"3,"}`,
		`"src ip"=1 "dst ip"=2 x" y"=3`:          `{"src ip":"1","dst ip":"2","y":"3"}`,
		"s=a\x1b[0mb\x00c\tt=1\r\n":              `{"s":"a\u001b[0mb\u0000c","t":"1"}`,
		"key=(null)\x1dARCH=x86_64":              `{"key":"(null)","ARCH":"x86_64"}`,
		`"GET /?x=1 y=2" a=1 ('z=3') "b=c"=2`:    `{"a":"1","b=c":"2"}`,
		`5" disk a=1 it's b=2 " c=3 d="x"`:       `{"a":"1","b":"2","c":"3","d":"x"}`,
		`p="C:\" q=1 r="\\srv\d\" s="x" t="D:\"`: `{"p":"C:\\","q":"1","r":"\\\\srv\\d\\","s":"x","t":"D:\\"}`,
		`a="x\" y=1" b="cut \"off\" c=2`:         `{"a":"x\" y=1","b":"cut \"off\" c=2"}`,
		`a= b="" c=`:                             `{"a":"","b":"","c":""}`,
		`"a"="x y",b='it\'s'`:                    `{"a":"x y","b":"it's"}`,
		`a="\"\\\n" b="open`:                     `{"a":"\"\\\\n","b":"open"}`,
		`a=1 =2 b=c=d a=3`:                       `{"a":["1","3"],"b":"c=d"}`,
		`a="x\"" b= a=2 b= "a"=2`:                `{"a":["x\"","2","2"],"b":["",""]}`,
		"\xff=1 \xfe=\xc3":                       "{\"\ufffd\":[\"1\",\"\ufffd\"]}",
		long + `="` + long + `" a=` + long:       `{"` + long + `":"` + long + `","a":"` + long + `"}`,
	} {
		c := newContext()
		got := c.Encode(plainKV(c, value.String(text)))
		if got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestARepeatedKeyKeepsEveryValue(t *testing.T) {
	c := newContext()
	got := c.Encode(CEF(c, value.String(`CEF:0|V|P|1|7|Mail|5|duser=a b n=1 duser=c\=d`)).Field("extension"))
	if got != `{"duser":["a b","c=d"],"n":"1"}` {
		t.Errorf("the extension is %s", got)
	}
	const many = 20000
	count := plainKV(c, value.String(strings.Repeat("a=1 b=2 ", many))).Field("b").Count()
	if count != many {
		t.Errorf("%d of %d values are left", count, many)
	}
}

func TestTabsMaySeparateTheExtensionsPairs(t *testing.T) {
	c := newContext()
	got := c.Encode(CEF(c, value.String("CEF:0|V|P|1|7|Scan|5|msg=a\tb\tspt=1")).Field("extension"))
	if got != `{"msg":"a\tb","spt":"1"}` {
		t.Errorf("the extension is %s", got)
	}
}

func TestClassifyAgreesWithItsDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for round := range 2000 {
		text := make([]byte, blockSize*(1+round%5))
		for i := range text {
			text[i] = byte(random.IntN(128 << (round % 2)))
		}
		got, want := make([]byte, len(text)/4), make([]byte, len(text)/4)
		gotASCII := classify(text, got, got[len(got)/2:])
		wantASCII := classifyWords(text, want, want[len(want)/2:])
		if gotASCII != wantASCII || !bytes.Equal(got, want) {
			t.Fatalf("%q gives %x and %t, want %x and %t", text, got, gotASCII, want, wantASCII)
		}
	}
}
