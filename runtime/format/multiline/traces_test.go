package multiline_test

import (
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/format/internal/formattest"
	"github.com/pipec-dev/pipec/runtime/format/lines"
	"github.com/pipec-dev/pipec/runtime/format/multiline"
)

var records = []string{
	"INFO starting",
	"  an indented line of no trace",
	`Exception in thread "main" java.lang.IllegalStateException: no stock
	at shop.Orders.place(Orders.java:10)
	Suppressed: java.io.IOException: closed
		at shop.Db.close(Db.java:3)
Caused by: java.sql.SQLException: timeout
	at shop.Db.query(Db.java:7)
	... 3 more`,
	`2026-01-01 10:00:00 ERROR request failed
java.lang.NullPointerException
	at shop.Cart.total(Cart.java:1)
	... 12 common frames omitted`,
	"2026-01-01 10:00:01 ERROR another, with no trace",
	"Error: a line of its own",
	"INFO between",
	`Unhandled exception. System.InvalidOperationException: outer
 ---> System.IO.IOException: inner
   at Shop.Db.Open() in /src/Db.cs:line 4
   --- End of inner exception stack trace ---
   at Shop.Program.Main()
--- End of stack trace from previous location ---
   at Shop.Program.<Main>()`,
	`TypeError: x is not a function
    at main (/app/index.js:3:9)
    at node:internal/main:28:49 {
  code: 'E_SHOP'
}

Node.js v20.1.0`,
	`ERROR:root:cannot divide
Traceback (most recent call last):
  File "a.py", line 2, in <module>
    1 / 0
    ~~^~~
ZeroDivisionError: division by zero

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "a.py", line 4, in <module>
shop.errors.Refused`,
	`Traceback (most recent call last):
  File "b.py", line 1, in <module>
KeyboardInterrupt`,
	"INFO: not a part of it",
	`panic: runtime error: invalid memory address or nil pointer dereference
[signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x1]

goroutine 7 [running]:
main.(*cart).total(0x0, {0x1, 0x2})
	/src/main.go:9 +0x1d
created by main.main in goroutine 1
	/src/main.go:14 +0x25

goroutine 1 [sleep]:
time.Sleep(0x1)
	/go/src/runtime/time.go:1 +0x1
exit status 2`,
	"listening (port 80)",
	`2026/01/01 10:00:00 http: panic serving 10.0.0.1:1: boom
goroutine 5 [running]:
panic({0x1, 0x2})
	/go/src/runtime/panic.go:1 +0x1`,
	`ERROR:root:several
  + Exception Group Traceback (most recent call last):
  |   File "t.py", line 7, in <module>
  | ExceptionGroup: g (1 sub-exception)
  +-+---------------- 1 ----------------
    | ValueError: 1
    +------------------------------------`,
	"INFO:root:unrelated",
	`/app/index.js:2
  throw err;
  ^

Error: Cannot find module 'shop'
Require stack:
- /app/index.js
    at load (node:internal/modules:1:1)`,
	"- an item of a list",
	`fail: Shop.Middleware[1]
      An unhandled exception has occurred.
      System.InvalidOperationException: x
         at Shop.Program.Main()`,
	`Exception in thread "pool-1" java.lang.Error: a message
of two lines
#011at shop.Main.main(Main.java:2)`,
	`Exception in thread "pool-2" java.lang.OutOfMemoryError`,
	"2026-01-01 10:00:02 INFO done",
}

func TestStackTracesAreJoinedAndNothingElse(t *testing.T) {
	var want []string
	line := 1
	for _, record := range records {
		want = append(want, message(line, record))
		line += strings.Count(record, "\n") + 1
	}
	formattest.Expect(t, joining(lines.Format{}, multiline.StackTraces{}), strings.Join(records, "\n"), want...)
}
