package sigma

import "testing"

func TestComparisonsReadHexAndEpochs(t *testing.T) {
	aboveFive := newCheck(&Node{Op: Number, Check: &Check{Text: "5", Orders: []int{1}}})
	atTen := newCheck(&Node{Op: Time, Check: &Check{Text: "22", Orders: []int{0}, Unit: Hour}})
	for text, want := range map[string]bool{"0x10": true, "0XfF": true, "0x5": false, "0x": false, "0xg": false} {
		if aboveFive.holdsFor(text) != want {
			t.Errorf("%s > 5 should be %v", text, want)
		}
	}
	for text, want := range map[string]bool{
		"1700000000": true, "1700000000.5": true, "1700000000000": true, "1700000000000000000": true,
		"2023-11-14T22:13:20+05:00": true, "1700003600": false, "1e400": false, "soon": false,
	} {
		if atTen.holdsFor(text) != want {
			t.Errorf("the hour of %s is 22: should be %v", text, want)
		}
	}
}
