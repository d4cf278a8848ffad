// udf-sum FOLDER sums integers for each key, on Numaflow's Go SDK.
package main

import (
	"context"
	"log"
	"os"
	"strconv"

	"github.com/numaproj/numaflow-go/pkg/reducer"
)

func sum(_ context.Context, keys []string, in <-chan reducer.Datum, _ reducer.Metadata) reducer.Messages {
	total := 0
	for datum := range in {
		value, err := strconv.Atoi(string(datum.Value()))
		if err != nil {
			log.Fatal(err)
		}
		total += value
	}
	return reducer.Messages{reducer.NewMessage([]byte(strconv.Itoa(total))).WithKeys(keys)}
}

func main() {
	server := reducer.NewServer(reducer.SimpleCreatorWithReduceFn(sum),
		reducer.WithSockAddr(os.Args[1]+"/reduce.sock"),
		reducer.WithServerInfoFilePath(os.Args[1]+"/reducer-server-info"))
	if err := server.Start(context.Background()); err != nil {
		log.Fatal(err)
	}
}
