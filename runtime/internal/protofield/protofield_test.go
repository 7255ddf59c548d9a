package protofield

import (
	"strings"
	"testing"
)

func TestAFieldIsReadWholeOrIsMalformed(t *testing.T) {
	for _, size := range []int{0, 1, 127, 128, 20000} {
		text := strings.Repeat("x", size)
		message := string(AppendText(AppendUint(nil, 20, 300), 3, text))
		var r Reader
		if r.Last(message, 3).Text != text || r.Last(message, 20).Uint != 300 || r.Last(message, 4).Number != 0 || r.IsMalformed {
			t.Errorf("a text of %d bytes was misread", size)
		}
		r.Last(message[:len(message)-1], 3)
		if !r.IsMalformed {
			t.Errorf("a text of %d bytes was cut short unnoticed", size)
		}
	}
}
