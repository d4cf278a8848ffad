// session-client SOCKET calls a session reducer through the Go SDK's own client stub. Each line of
// standard input is a request and each line of standard output a response, in protobuf's JSON.
package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"os"

	pb "github.com/numaproj/numaflow-go/pkg/apis/proto/sessionreduce/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/emptypb"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func send(stream pb.SessionReduce_SessionReduceFnClient) {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request pb.SessionReduceRequest
		if err := protojson.Unmarshal(lines.Bytes(), &request); err != nil {
			log.Fatal(err)
		}
		if stream.Send(&request) != nil {
			return // Recv tells why.
		}
	}
	stream.CloseSend()
}

func main() {
	plain := grpc.WithTransportCredentials(insecure.NewCredentials())
	client := pb.NewSessionReduceClient(must(grpc.NewClient("unix:"+os.Args[1], plain)))
	if !must(client.IsReady(context.Background(), &emptypb.Empty{})).Ready {
		log.Fatal("the reducer is not ready")
	}
	stream := must(client.SessionReduceFn(context.Background()))
	go send(stream)
	for {
		response, err := stream.Recv()
		if err == io.EOF {
			return
		}
		fmt.Printf("%s\n", must(protojson.Marshal(must(response, err))))
	}
}
