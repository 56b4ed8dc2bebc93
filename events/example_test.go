package events_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/binary-bridges-co/bb-sign-go/events"
)

func ExampleParse() {
	event, err := events.Parse([]byte(`{
		"id": "0d6f5c1a-52b1-4c0e-9a57-1f4f3f0b7c11", "type": "envelope.sent",
		"apiVersion": "2026-08-09", "createdAt": "2026-11-03T09:15:04Z",
		"data": {"envelope": {
			"id": "b2a7c9de-3f41-4d6a-8c15-6e0d9f2a4b73", "title": "Lease",
			"status": "SENT", "createdAt": "2026-11-03T09:15:00Z"
		}}
	}`))
	if err != nil {
		log.Fatal(err)
	}
	if sent, ok := event.(*events.EnvelopeSent); ok {
		fmt.Println(sent.Envelope.Title, "is", sent.Envelope.Status)
	}
	// Output: Lease is SENT
}

func ExampleMalformed() {
	_, err := events.Parse([]byte(`{"id": "evt_7", "type": "envelope.sent", "data": {"envelope": {"title": 12}}}`))
	if malformed, ok := errors.AsType[*events.Malformed](err); ok {
		fmt.Println("keep", malformed.EventID, "because", malformed.Field, malformed.Problem)
	}
	// Output: keep evt_7 because data.envelope.title is not a string
}
