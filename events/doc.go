// Package events has one Go type for each event that bb-sign delivers.
//
// Most programs get events from package webhooks, which verifies them first.
// [Parse] only decodes, so use it on bytes that you already trust, such as a
// stored [Meta.Raw]:
//
//	event, err := events.Parse(body)
//	if err != nil {
//		return err
//	}
//	switch e := event.(type) {
//	case *events.EnvelopeCompleted:
//		fmt.Println(e.Envelope.ID, "is signed")
//	}
//
// bb-sign adds fields, enum values and event types without notice. Unknown fields
// are skipped, unknown values are kept, and an unknown type is an [*Unknown].
// A null field and an absent one mean the same.
package events
