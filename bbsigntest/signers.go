package bbsigntest

// SignAll has every remaining signer of a sent envelope view it and sign it, in
// turn, which completes it. Call [Server.Settle] to wait for the events.
//
// Like [Server.Sign] and [Server.View] it stands for people who do all that is
// asked of them: it needs no code and has no rate limit. Like them it fails once a
// link has run out, which is after 72 hours unless the envelope set LinkTTLHours.
func (s *Server) SignAll(envelopeID string) error {
	return named(s.state().service.SignAll(envelopeID))
}

// Sign has one signer, given by e-mail address or id, view an envelope and sign it.
// It fails if it is not their turn.
func (s *Server) Sign(envelopeID, signer string) error {
	return named(s.state().service.Sign(envelopeID, signer))
}

// View has one signer, given by e-mail address or id, open an envelope's documents.
func (s *Server) View(envelopeID, signer string) error {
	return named(s.state().service.View(envelopeID, signer))
}

// Mail is what bb-sign has sent to a signer. A field is empty until its time comes.
type Mail struct {
	// Token is from the signing link, which a signer gets when it is their turn.
	Token string
	// Code is the latest one-time code.
	Code string
	// SealID and SealHash are the id and h that verify the signer's seal. The id is
	// the envelope's.
	SealID, SealHash string
}

// Mail returns what a signer, given by e-mail address or id, has been sent. With it
// a test can sign through the API.
func (s *Server) Mail(envelopeID, signer string) (Mail, error) {
	mail, err := s.state().service.Mail(envelopeID, signer)
	return Mail(mail), named(err)
}

// AuditEvents returns the kinds of the events in an envelope's audit trail, oldest
// first. Each request for the evidence links adds an "EVIDENCE_DOWNLOADED".
func (s *Server) AuditEvents(envelopeID string) ([]string, error) {
	kinds, err := s.state().service.AuditEvents(envelopeID)
	return kinds, named(err)
}
