// session-list is a session reducer on the Go SDK. Its result lists a session's values, sorted, and
// says how many sessions were merged into it. It panics at the value "boom".
package main

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"
	"sync"

	"github.com/numaproj/numaflow-go/pkg/sessionreducer"
)

type list struct {
	sync.Mutex
	values []string
	merged int
}

func (*list) Create() sessionreducer.SessionReducer { return &list{} }

func (l *list) add(values ...string) {
	l.Lock()
	defer l.Unlock()
	l.values = append(l.values, values...)
	slices.Sort(l.values)
}

func (l *list) SessionReduce(ctx context.Context, keys []string, in <-chan sessionreducer.Datum, out chan<- sessionreducer.Message) {
	for datum := range in {
		if string(datum.Value()) == "boom" {
			panic("no booms here")
		}
		l.add(string(datum.Value()))
	}
	out <- sessionreducer.NewMessage(fmt.Appendf(l.Accumulator(ctx), "/%d", l.merged)).WithKeys(keys)
}

func (l *list) Accumulator(context.Context) []byte {
	l.Lock()
	defer l.Unlock()
	return []byte(strings.Join(l.values, " "))
}

func (l *list) MergeAccumulator(_ context.Context, other []byte) {
	l.add(strings.Fields(string(other))...)
	l.merged++
}

func main() {
	if err := sessionreducer.NewServer(&list{}).Start(context.Background()); err != nil {
		log.Fatal(err)
	}
}
