package parse

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/fn/internal/fntest"
	"github.com/pipec-dev/pipec/runtime/value"
)

func TestAuditHeader(t *testing.T) {
	fntest.OnTexts(t, Audit, map[string]string{
		"node=web type=EOE msg=audit(1.250:7): ":        `{"node":"web","type":"EOE","time":"1.250","serial":"7"}`,
		"audit: type=1400 audit(1.250:7): pid=3":        `{"type":"1400","time":"1.250","serial":"7","pid":"3"}`,
		"type=EXECVE msg=audit(1.250:7): a0=6C73 a1=20": `{"type":"EXECVE","time":"1.250","serial":"7","a0":"ls","a1":" "}`,
		"type=EXECVE msg=audit(1.250:7): a1_len=20":     `{"type":"EXECVE","time":"1.250","serial":"7","a1_len":"20"}`,
		"type=EOE msg=audit(1.250":                      "fails: does not start",
		"user typed type=EOE msg=audit(1.250:7):":       "fails: does not start",
		"": "fails: does not start",
	})
}

func TestAuditPairs(t *testing.T) {
	for body, want := range map[string]string{
		`comm="6162" exe=2F612062 a0=6162 cwd=FF name=abc`: `"comm":"6162","exe":"/a b","a0":"6162","cwd":"FF","name":"abc"`,
		`proctitle=6C73002D6C key=610162`:                  `"proctitle":"ls -l","key":"a,b"`,
		`addr=? key=(null) tty=(none) name="?" mac=`:       `"name":"?","mac":""`,
		`uid=0 msg='uid=5 acct="o'b\" res=failed' ses=1`:   `"uid":"0","msg":{"uid":"5","acct":"o'b\\","res":"failed"},"ses":"1"`,
		`msg='exe="/x"' ses=1`:                             `"msg":{"exe":"/x"},"ses":"1"`,
		`msg='PAM: setcred (addr=::1, res=success)'`:       `"msg":{"addr":"::1","res":"success","text":"PAM: setcred"}`,
		"msg='res=1'\x1dUID=\"root\" SADDR={ lport=22 }":   `"msg":{"res":"1"},"UID":"root","SADDR":{"lport":"22"}`,
		`avc:  denied  { read } for  pid=1 pid=2`:          `"pid":["1","2"],"text":"avc: denied { read } for"`,
		`msg='res=1'UID="root"`:                            `"msg":{"res":"1"},"UID":"root"`,
		`msg='exe="/cut`:                                   `"msg":{"exe":"/cut"}`,
	} {
		fntest.Expect(t, Audit, value.String("type=T msg=audit(1.2:3): "+body), `{"type":"T","time":"1.2","serial":"3",`+want+"}")
	}
}

func FuzzAudit(f *testing.F) {
	f.Add(`pid=1 msg='acct="a" (cmd=6162, res=1)' S={ a=b } word`)
	f.Fuzz(func(t *testing.T, body string) {
		c := newContext()
		json := c.Encode(Audit(c, value.String("type=EXECVE msg=audit(1.2:3): "+body)))
		_, err := c.Parse(json)
		if err != nil {
			t.Fatalf("%q gives %s: %v", body, json, err)
		}
	})
}
