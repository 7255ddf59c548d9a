package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// textLog is a kind of line that a spec has to parse by itself.
type textLog int

const (
	noText textLog = iota
	accessText
	firewallText
	containerText
)

var (
	users    = []string{"deploy", "backup", "svc-build", "admin", "auditor"}
	urlPaths = []string{"/index.html", "/api/v2/items", "/static/js/app.min.js", "/login", "/download/setup.exe"}
	agents   = []string{
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/124.0.0.0 Safari/537.36",
		"Mozilla/5.0 (X11; Linux x86_64; rv:125.0) Gecko/20100101 Firefox/125.0",
		"curl/8.5.0",
	}
)

// accessLine gives a line of a web server's combined log.
func (e event) accessLine() string {
	user, referrer := "-", "-"
	path := e.oneOf(urlPaths...)
	if e.chance(10) {
		user = e.oneOf(users...)
	}
	if e.chance(60) {
		referrer = fmt.Sprintf("https://host%d.example.org%s", e.IntN(200), e.oneOf(urlPaths...))
	}
	if e.chance(40) {
		path += "?session=" + e.hex128()
	}
	return fmt.Sprintf(`%s - %s [%s] "%s %s HTTP/%s" %s %d "%s" "%s"`, e.publicAddress(), user, e.time.Format("02/Jan/2006:15:04:05 -0700"),
		e.oneOf("GET", "GET", "GET", "POST", "PUT"), path, e.oneOf("1.1", "2.0"),
		e.oneOf("200", "200", "200", "302", "404", "500"), e.IntN(500_000), referrer, e.oneOf(agents...))
}

// firewallLine gives a key=value traffic record, in which some keys come and go.
func (e event) firewallLine() string {
	var line strings.Builder
	fmt.Fprintf(&line, `date=%s time=%s devname="edge-%d" devid="FW%010d" eventtime=%d tz="+0000" logid="%010d"`,
		e.time.Format(time.DateOnly), e.time.Format(time.TimeOnly), e.IntN(8), e.IntN(8), e.time.UnixNano(), 13+e.IntN(3))
	fmt.Fprintf(&line, ` type="traffic" subtype="forward" level="%s" vd="root"`, e.oneOf("notice", "notice", "notice", "information", "warning", "alert"))
	fmt.Fprintf(&line, ` srcip=%s srcport=%d srcintf="port%d" srcintfrole="lan" dstip=%s dstport=%d dstintf="wan%d" dstintfrole="wan"`,
		e.source, 1024+e.IntN(64512), 1+e.IntN(8), e.publicAddress(), e.port, 1+e.IntN(2))
	fmt.Fprintf(&line, ` srccountry="Reserved" dstcountry="%s"`, e.oneOf("Germany", "United States", "Japan", "Brazil", "Reserved"))
	fmt.Fprintf(&line, ` sessionid=%d proto=%s action="%s"`,
		e.Int32(), e.oneOf("6", "6", "6", "17", "1"), e.oneOf("accept", "accept", "close", "close", "deny", "timeout", "client-rst"))
	fmt.Fprintf(&line, ` policyid=%d policytype="policy" poluuid="%s" policyname="Outbound rule %d"`, 1+e.IntN(90), e.hex128(), e.IntN(90))
	if e.chance(30) {
		fmt.Fprintf(&line, ` user="%s" group="staff"`, e.oneOf(users...))
	}
	fmt.Fprintf(&line, ` service="%s"`, e.oneOf("HTTPS", "HTTP", "DNS", "SSH", "SMB", "tcp/8443"))
	if e.chance(70) {
		fmt.Fprintf(&line, ` trandisp="snat" transip=%s transport=%d`, e.publicAddress(), 1024+e.IntN(64512))
	}
	fmt.Fprintf(&line, ` duration=%d sentbyte=%d rcvdbyte=%d sentpkt=%d rcvdpkt=%d appcat="unscanned"`,
		e.IntN(600), e.IntN(90_000), e.IntN(2_000_000), e.IntN(500), e.IntN(900))
	return line.String()
}

// windowsLogon gives a Windows event on one line.
func (e event) windowsLogon() string {
	return fmt.Sprintf(`<Event xmlns="http://schemas.microsoft.com/win/2004/08/events/event"><System>`+
		`<Provider Name="Microsoft-Windows-Security-Auditing"/><EventID>4624</EventID><Level>0</Level><TimeCreated SystemTime="%s"/>`+
		`<EventRecordID>%d</EventRecordID><Execution ProcessID="716" ThreadID="%d"/><Channel>Security</Channel><Computer>dc1.example.org</Computer>`+
		`</System><EventData><Data Name="TargetUserName">%s</Data><Data Name="LogonType">3</Data><Data Name="LogonGuid">%s</Data>`+
		`<Data Name="ProcessName">C:\Windows\System32\lsass.exe</Data><Data Name="IpAddress">%s</Data><Data Name="IpPort">%d</Data></EventData></Event>`,
		e.timestamp(), e.id, e.IntN(9000), e.oneOf(users...), e.hex128(), e.source, e.port)
}

// subscriptionRecords wraps log events as CloudWatch Logs does, 100 to a record. Each starts a line, so that a
// floor has as many lines as there are events.
func subscriptionRecords(logEvents []string) (content []byte) {
	const record = `{"messageType":"DATA_MESSAGE","owner":"123456789012","logGroup":"/web","logStream":"a","logEvents":[%s]}` + "\n"
	for some := range slices.Chunk(logEvents, 100) {
		content = fmt.Appendf(content, record, strings.Join(some, ",\n"))
	}
	return content
}

// containerRecord gives a Java program's record as a container runtime stores it. Some have a stack trace, with a line
// for each frame, and some are cut into pieces.
func (e event) containerRecord() string {
	header := e.time.Format("2006-01-02T15:04:05.000000000Z") + " stdout "
	start := fmt.Sprintf("%s INFO [worker-%d] org.example.shop.Orders - ", e.time.Format("2006-01-02 15:04:05.000"), e.IntN(16))
	hasTrace := e.chance(3)
	if hasTrace {
		lines := []string{strings.Replace(start, "INFO", "ERROR", 1) + "request " + e.hex128() + " failed", "java.lang.IllegalStateException: no stock"}
		for range 5 + e.IntN(20) {
			lines = append(lines, fmt.Sprintf("\tat org.example.shop.Orders.step%d(Orders.java:%d)", e.IntN(40), e.IntN(900)))
		}
		return header + "F " + strings.Join(lines, "\n"+header+"F ")
	}
	isCut := e.chance(1)
	if isCut {
		return header + "P " + start + strings.Repeat(e.hex128(), 16) + "\n" + header + "F " + e.hex128()
	}
	return header + "F " + start + fmt.Sprintf("GET %s for %s took %d ms", e.oneOf(urlPaths...), e.source, e.IntN(900))
}
