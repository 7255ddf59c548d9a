// Package keeper saves a step's state as it changes, and acknowledges input once its part of that is saved.
package keeper

import (
	"sync"
	"time"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/retry"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// Changes gather between saves for a few times as long as a save takes. After a silence there is no wait.
const (
	pausePerSave  = 4
	shortestPause = 2 * time.Millisecond
	longestPause  = 200 * time.Millisecond
)

// Keeper runs one save at a time.
type Keeper struct {
	component *flow.Component
	// saving reports failed saves, apart from any trouble with the step's other work.
	saving *telemetry.Component
	save   func() error
	// changed has a token while there may be something to save.
	changed chan struct{}

	// turn is held during a save.
	turn sync.Mutex
	// failure is an error that no retry can cure, after which nothing is acknowledged.
	failure error

	// mu guards unsaved, which has the Acks that wait for the next save.
	mu      sync.Mutex
	unsaved []*ack.Ack
}

// New adds a Keeper to a component. save makes durable all changes so far; it also runs when the program ends.
func New(c *flow.Component, save func() error) *Keeper {
	k := &Keeper{component: c, saving: c.NewPart(), save: save, changed: make(chan struct{}, 1)}
	// Exit functions run in the order in which they were added. This one so comes before those of the sources, which
	// save the positions that it acknowledges.
	c.OnExit(k.saveOnce)
	c.Graph.Go(func() { go k.keep() })
	return k
}

// Wake says that there is something to save.
func (k *Keeper) Wake() {
	select {
	case k.changed <- struct{}{}:
	default:
	}
}

// SettleAfterSave takes over the caller's branch of an Ack.
func (k *Keeper) SettleAfterSave(owed *ack.Ack) {
	k.mu.Lock()
	k.unsaved = append(k.unsaved, owed)
	k.mu.Unlock()
	k.Wake()
}

func (k *Keeper) keep() {
	running := k.component.Graph.Abandoning
	for {
		select {
		case <-k.changed:
		case <-running.Done():
			return
		}
		start := time.Now()
		k.Save()
		pause := min(max(pausePerSave*time.Since(start), shortestPause), longestPause)
		if k.saving.LastTrouble() != nil {
			pause = longestPause
		}
		time.Sleep(pause)
	}
}

// Save saves now. After a shortage of disk space or descriptors it will be tried again, and
// any other error stops the program.
func (k *Keeper) Save() {
	err := k.saveOnce()
	switch {
	case err == nil:
		k.saving.Recovered()
	case budget.IsShortage(err):
		retry.Note(k.saving, err)
		k.Wake()
	default:
		k.component.Fail(err)
	}
}

// saveOnce takes the Acks first, so that their changes are in what it saves. It gives a lasting failure only once.
func (k *Keeper) saveOnce() error {
	k.turn.Lock()
	defer k.turn.Unlock()
	k.mu.Lock()
	acks := k.unsaved
	k.unsaved = nil
	k.mu.Unlock()
	err := k.save()
	switch {
	case k.failure != nil:
		return nil
	case err == nil:
		for _, owed := range acks {
			owed.Settle()
		}
	case budget.IsShortage(err):
		k.mu.Lock()
		k.unsaved = append(acks, k.unsaved...)
		k.mu.Unlock()
	default:
		k.failure = err
	}
	return err
}
