// udf-load SOCKET MESSAGES KEYS sends one window of integers to a reducer, checks the sums that come
// back, and prints the seconds from the first message to the window's end.
//
// A gRPC library spends about as long on sending a message as a server does on it, and would be the
// limit. So the messages are marshalled beforehand, and go out as the body of one HTTP/2 request.
package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"

	pb "github.com/numaproj/numaflow-go/pkg/apis/proto/reduce/v1"
	"golang.org/x/net/http2"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// Each message comes after a byte that says it is not compressed, and its length.
const prefixBytes = 5

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// requests gives the bytes of the stream, and each key's sum.
func requests(messages, keys int) ([]byte, map[string]int) {
	start := time.Date(2024, 6, 1, 12, 0, 0, 0, time.UTC)
	window := &pb.Window{Start: timestamppb.New(start), End: timestamppb.New(start.Add(time.Minute)), Slot: "0"}
	operation := &pb.ReduceRequest_WindowOperation{Windows: []*pb.Window{window}}
	var body []byte
	sums := map[string]int{}
	for i := range messages {
		key, value := "key-"+strconv.Itoa(i%keys), i*7919%10007
		sums[key] += value
		at := start.Add(time.Minute / time.Duration(messages) * time.Duration(i))
		message := must(proto.Marshal(&pb.ReduceRequest{
			Operation: operation,
			Payload: &pb.ReduceRequest_Payload{
				Keys: []string{key}, Value: []byte(strconv.Itoa(value)),
				EventTime: timestamppb.New(at), Watermark: window.Start,
			},
		}))
		body = append(binary.BigEndian.AppendUint32(append(body, 0), uint32(len(message))), message...)
		operation.Event = pb.ReduceRequest_WindowOperation_APPEND
	}
	return body, sums
}

// call gives the bytes of the responses.
func call(socket string, body []byte) []byte {
	transport := http2.Transport{
		AllowHTTP: true,
		DialTLSContext: func(context.Context, string, string, *tls.Config) (net.Conn, error) {
			return net.Dial("unix", socket)
		},
	}
	request := must(http.NewRequest("POST", "http://localhost/reduce.v1.Reduce/ReduceFn", bytes.NewReader(body)))
	request.Header = http.Header{"Content-Type": {"application/grpc"}, "Te": {"trailers"}}
	response := must(transport.RoundTrip(request))
	responses := must(io.ReadAll(response.Body))
	if response.Trailer.Get("Grpc-Status") != "0" {
		log.Fatal("the call failed: ", response.Header, response.Trailer)
	}
	return responses
}

func sumsIn(responses []byte) map[string]int {
	sums := map[string]int{}
	for len(responses) > 0 {
		end := prefixBytes + binary.BigEndian.Uint32(responses[1:])
		var response pb.ReduceResponse
		if err := proto.Unmarshal(responses[prefixBytes:end], &response); err != nil {
			log.Fatal(err)
		}
		if response.EOF {
			break
		}
		sums[response.Result.Keys[0]] += must(strconv.Atoi(string(response.Result.Value)))
		responses = responses[end:]
	}
	return sums
}

func main() {
	body, sums := requests(must(strconv.Atoi(os.Args[2])), must(strconv.Atoi(os.Args[3])))
	start := time.Now()
	responses := call(os.Args[1], body)
	seconds := time.Since(start).Seconds()
	if !maps.Equal(sumsIn(responses), sums) {
		log.Fatal("the sums are wrong")
	}
	fmt.Println(seconds)
}
