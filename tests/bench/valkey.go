package main

import (
	"fmt"
	"net"
	"os/exec"
	"regexp"
	"strconv"
	"time"
)

var valkeyRate = regexp.MustCompile(`"GET","([\d.]+)"`)

// valkeyPeer serves a precomputed string for each key, to Valkey's own client.
func (b *bench) valkeyPeer(clients int) (peer, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return peer{}, err
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	if err := listener.Close(); err != nil {
		return peer{}, err
	}
	server := &process{command: exec.Command("valkey-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", b.dir)}
	if err := server.command.Start(); err != nil {
		return peer{}, err
	}
	b.stops = append(b.stops, server.stop)
	send := func(command string, requests int) (string, error) {
		return b.run("valkey-benchmark", "-h", "127.0.0.1", "-p", port, "--csv", "-t", command, "-d", "64",
			"-c", strconv.Itoa(clients), "-r", strconv.Itoa(b.Keys), "-n", strconv.Itoa(requests))
	}
	for range 100 {
		if _, err = send("ping_inline", 1); err == nil {
			_, err = send("set", 3*b.Keys)
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	return peer{"Valkey, GET of a precomputed value", func() (float64, error) {
		output, err := send("get", int(150_000*b.Round.Seconds()))
		found := valkeyRate.FindStringSubmatch(output)
		if found == nil {
			return 0, fmt.Errorf("valkey-benchmark printed no rate: %w\n%s", err, output)
		}
		return strconv.ParseFloat(found[1], 64)
	}}, err
}
