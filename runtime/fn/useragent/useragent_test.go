package useragent

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/fn/internal/fntest"
	"github.com/pipec-dev/pipec/runtime/value"
)

func TestParse(t *testing.T) {
	fntest.OnTexts(t, Parse, map[string]string{
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36 Edg/126.0.2592.87":       `{"browser":"Edge","version":"126.0.2592.87","os":"Windows","device":"Desktop"}`,
		"Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/125.0.0.0 Mobile Safari/537.36":                         `{"browser":"Chrome","version":"125.0.0.0","os":"Android","device":"Mobile"}`,
		"Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1": `{"browser":"Safari","version":"17.5","os":"iOS","device":"Mobile"}`,
		"Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)":                                                                `{"browser":"Googlebot","version":"2.1","device":"Bot"}`,
		"Mozilla/5.0 (Windows NT 6.1; Trident/7.0; rv:11.0) like Gecko":                                                                           `{"browser":"IE","version":"11.0","os":"Windows","device":"Desktop"}`,
		"Mozilla/5.0 (Windows NT 10.0; en-US) PowerShell/7.4.0":                                                                                   `{"browser":"PowerShell","version":"7.4.0","os":"Windows","device":"Desktop"}`,
		"curl/8.5.0":             `{"browser":"curl","version":"8.5.0","device":"Bot"}`,
		"python-requests/2.32.3": `{"browser":"python-requests","version":"2.32.3","device":"Bot"}`,
		"-":                      `{}`, "": `{}`,
	})
}

func FuzzParse(f *testing.F) {
	f.Add("Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0.11111111111111111111111111111111111111111")
	f.Fuzz(func(t *testing.T, text string) {
		c := fntest.NewContext()
		_, err := c.Parse(c.Encode(Parse(c, value.String(text))))
		if err != nil {
			t.Error(err)
		}
	})
}
