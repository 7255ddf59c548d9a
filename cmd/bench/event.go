package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// event is a made-up record of a network sensor, in Suricata's manner.
type event struct {
	*rand.Rand
	time                   time.Time
	kind, source, target   string
	id, port, key, urgency int
}

// kinds has each kind as often as it occurs among 20 events.
var kinds = strings.Fields(strings.Repeat("flow ", 8) + strings.Repeat("dns ", 5) + strings.Repeat("tls http ", 3) + "alert")

var (
	ports     = []int{22, 53, 80, 443, 8443}
	firstTime = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
)

const eventInterval = 317 * time.Microsecond

// newEvent gives event number i. Here and in event's methods, the order of the random draws fixes a seed's data.
func newEvent(random *rand.Rand, i int) event {
	return event{
		Rand:    random,
		time:    firstTime.Add(time.Duration(i) * eventInterval),
		key:     i,
		kind:    kinds[random.IntN(len(kinds))],
		source:  fmt.Sprintf("10.20.%d.%d", random.IntN(4), random.IntN(250)),
		target:  fmt.Sprint("198.18.0.", random.IntN(60)),
		port:    ports[random.IntN(len(ports))],
		id:      random.IntN(1 << 50),
		urgency: 1 + random.IntN(3),
	}
}

func (e event) timestamp() string { return e.time.Format("2006-01-02T15:04:05.000000-0700") }

// words gives a text of count random words of a vocabulary.
func (e event) words(vocabulary string, count int) string {
	words := strings.Fields(vocabulary)
	chosen := make([]string, count)
	for i := range chosen {
		chosen[i] = e.oneOf(words...)
	}
	return strings.Join(chosen, " ")
}

// members gives the event's "name":value pairs. No string in them may contain `":` or `,"`, since
// jsonLine adds spaces there.
func (e event) members(s shape) []string {
	if s.size == small {
		return []string{
			`"event_type":"` + e.kind + `"`,
			`"src_ip":"` + e.source + `"`,
			`"dest_ip":"` + e.target + `"`,
			fmt.Sprint(`"dest_port":`, e.port),
			fmt.Sprint(`"key":`, e.key),
		}
	}
	note := e.words("connection closed by peer after a timeout on port \\\"eth0\\\"", 14)
	if s.isNonASCII {
		note = e.words("соединение закрыто 接続が閉じられました verbindung geschlößen 🔒", 10)
	} else if s.size == large {
		note = strings.Repeat(note, 250)
	}
	return []string{
		`"timestamp":"` + e.timestamp() + `"`,
		fmt.Sprint(`"flow_id":`, e.id),
		`"event_type":"` + e.kind + `"`,
		`"src_ip":"` + e.source + `"`,
		fmt.Sprint(`"src_port":`, 1024+e.IntN(60000)),
		`"dest_ip":"` + e.target + `"`,
		fmt.Sprint(`"dest_port":`, e.port),
		`"proto":"TCP"`,
		fmt.Sprintf(`"community_id":"1:%x%x="`, e.Uint64(), e.Uint32()),
		fmt.Sprint(`"key":`, e.key),
		fmt.Sprintf(`"rule":"r%d"`, e.IntN(500)),
		`"note":"` + note + `"`,
		fmt.Sprintf(`"kv":"user=u%d action=login"`, e.IntN(99)),
		fmt.Sprintf(`"flow":{"pkts":%d,"bytes":%d,"start":"%s","alerted":%t}`, e.IntN(900), e.IntN(1<<20), e.timestamp(), e.kind == "alert"),
		e.details(),
	}
}

// details gives the member that only events of this kind have.
func (e event) details() string {
	host := fmt.Sprintf("host%d.example.org", e.IntN(1000))
	switch e.kind {
	case "alert":
		return fmt.Sprintf(`"alert":{"action":"allowed","signature_id":%d,"signature":"Scan of %s","category":"Information leak","severity":%d}`,
			2e6+e.Int64N(500), host, e.urgency)
	case "dns":
		return fmt.Sprintf(`"dns":{"type":"answer","id":%d,"rrname":"%s","answers":[%s{"rrtype":"A","ttl":60}]}`,
			e.IntN(1<<16), host, strings.Repeat(`{"rrtype":"CNAME","ttl":300},`, e.IntN(3)))
	case "http":
		return fmt.Sprintf(`"http":{"hostname":"%s","url":"/files/%x","http_method":"GET","status":200,"length":%d}`, host, e.Uint64(), e.IntN(1<<17))
	case "tls":
		return fmt.Sprintf(`"tls":{"sni":"%s","version":"TLS 1.3","ja3":{"hash":"%x%x"}}`, host, e.Uint64(), e.Uint64())
	}
	return fmt.Sprintf(`"tcp":{"tcp_flags":"%02x","syn":true,"fin":%t,"state":"closed"}`, e.IntN(64), e.IntN(2) == 0)
}

// headers has the lines that start a file, by its format.
var headers = map[string]string{
	"zeek_tsv": "#separator \\x09\n#path\tconn\n#fields\tts\tuid\tid.orig_h\tid.resp_h\tid.resp_p\tservice\tduration\tbytes\thistory\n" +
		"#types\ttime\tstring\taddr\taddr\tport\tstring\tinterval\tcount\tstring\n",
	"csv": "time,id,source,target,port,kind,note\n",
	"w3c": "#Version: 1.0\n#Fields: date time s-ip cs-method cs-uri-stem cs-uri-query s-port cs-username c-ip sc-status time-taken\n",
}

// line gives the event in the shape's format.
func (e event) line(s shape) string {
	switch s.text {
	case accessText:
		return e.accessLine()
	case firewallText:
		return e.firewallLine()
	case containerText:
		return e.containerRecord()
	case noText:
	}
	switch s.format {
	case "zeek_tsv":
		return fmt.Sprintf("%.6f\tC%x\t%s\t%s\t%d\t%s\t%.6f\t%d\tShADadFf",
			float64(e.time.UnixMicro())/1e6, e.id, e.source, e.target, e.port, e.kind, e.Float64(), e.IntN(1<<20))
	case "csv":
		return fmt.Sprintf(`%s,%d,%s,%s,%d,%s,"closed, by peer"`, e.timestamp(), e.id, e.source, e.target, e.port, e.kind)
	case "w3c":
		return fmt.Sprintf("%s %s GET %s - %d - %s 200 %d", e.time.Format(time.DateTime), e.target, e.oneOf(urlPaths...), e.port, e.source, e.IntN(900))
	case "cloudwatch":
		return fmt.Sprintf(`{"id":"%056d","timestamp":%d,"message":%q}`, e.id, e.time.UnixMilli(), e.accessLine())
	case "winlog":
		return e.windowsLogon()
	case "vpc_flow":
		return fmt.Sprintf("2 123456789010 eni-%x %s %s 40000 %d 6 20 4249 %[5]d %[5]d ACCEPT OK", e.id, e.source, e.target, e.port, e.time.Unix())
	case "syslog":
		return fmt.Sprintf("<38>%s web sshd[%d]: Failed password for root from %s port %d ssh2", e.time.Format(time.Stamp), e.IntN(30000), e.source, e.port)
	}
	return e.jsonLine(s)
}

func (e event) jsonLine(s shape) string {
	members := e.members(s)
	if s.isShuffled {
		e.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	}
	line := "{" + strings.Join(members, ",") + "}"
	if s.isSpaced {
		line = strings.ReplaceAll(line, `":`, `": `)
		line = strings.ReplaceAll(line, `,"`, `, "`)
	}
	return line
}

func (e event) oneOf(choices ...string) string { return choices[e.IntN(len(choices))] }

func (e event) chance(percent int) bool { return e.IntN(100) < percent }

func (e event) hex128() string { return fmt.Sprintf("%016x%016x", e.Uint64(), e.Uint64()) }

func (e event) publicAddress() string {
	return fmt.Sprintf("198.%d.%d.%d", 18+e.IntN(2), e.IntN(256), 1+e.IntN(254))
}
