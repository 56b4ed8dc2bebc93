openapi: 3.0.3
info:
  title: bb-sign
  version: &version '2026-08-09'
  description: |-
    The bb-sign e-signature API and its webhook payloads.

    Enums are open sets, so readers must keep values that are not listed. An
    optional field of a reply may be null or absent, and both mean the same.

    Extensions that the templates read:
    - x-go-package: `events` for a schema of that package, `shared` for an enum
      that is declared there and also used by `client`. Others are in `client`.
    - x-go-unexported: the schema is no part of the SDK's API.
    - x-writes: whether repeating the operation has an effect, where its method
      suggests otherwise.
    - x-secret: the field is a link or a token, and is hidden from fmt and slog.
    - x-go-list: the name of the slice type for a reply that is an array of the schema.
    - x-set-aside: an item of this array that cannot be read is reported, and the
      others get through.
    - x-events, on EventType: each type's Go name, and the parts of
      WebhookEventData that it must have and may have. x-api-version is their date.
servers:
  - url: https://sign-api.binarybridges.co
security:
  - token: []
paths:
  /api/v1/envelopes:
    get:
      operationId: listEnvelopes
      description: |-
        Returns one page of envelopes, newest first. Archived envelopes
        very likely leave the list.
      parameters:
        - name: page
          in: query
          description: The page, counted from 0.
          schema: {type: integer, format: int32}
        - name: size
          in: query
          description: How many envelopes a page holds; 20 by default.
          schema: {type: integer, format: int32}
        - name: status
          in: query
          description: Only envelopes in this status.
          schema: {$ref: '#/components/schemas/EnvelopeStatus'}
        - name: labels
          in: query
          description: A label filter, sent as given. bb-sign does not publish its format.
          schema: {type: string}
        - name: fromDate
          in: query
          description: |-
            Only envelopes created from this time. Whether the bound is inclusive is not
            published.
          schema: {type: string, format: date-time}
        - name: toDate
          in: query
          description: |-
            Only envelopes created up to this time. Whether the bound is inclusive is not
            published.
          schema: {type: string, format: date-time}
        - name: title
          in: query
          description: Only envelopes whose title matches.
          schema: {type: string}
        - name: workspaceId
          in: query
          description: Only envelopes of this workspace.
          schema: {type: string, format: uuid}
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/PagedEnvelopeResponse'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        default: {$ref: '#/components/responses/Refusal'}
    post:
      operationId: createEnvelope
      description: |-
        Makes a draft. Every created envelope is billed, sent or not,
        and a repeated request makes a second one. A role below contributor gets
        WORKSPACE_NOT_FOUND.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/CreateEnvelopeRequest'}
      responses:
        '201':
          description: What was created.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/EnvelopeResponse'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        default: {$ref: '#/components/responses/Refusal'}
  /api/v1/envelopes/stats:
    get:
      operationId: getEnvelopeStats
      description: Counts envelopes by status.
      parameters:
        - name: workspaceId
          in: query
          description: Only envelopes of this workspace.
          schema: {type: string, format: uuid}
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/EnvelopeStatsResponse'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        default: {$ref: '#/components/responses/Refusal'}
  /api/v1/envelopes/{id}:
    get:
      operationId: getEnvelope
      description: |-
        Returns an envelope, archived or not. One that the credential
        may not read is not found.
      parameters:
        - $ref: '#/components/parameters/id'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/EnvelopeResponse'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        default: {$ref: '#/components/responses/Refusal'}
  /api/v1/envelopes/{id}/signers:
    post:
      operationId: addSigner
      description: Adds a signer to a draft that has no signature placements.
      parameters:
        - $ref: '#/components/parameters/id'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/AddSignerRequest'}
      responses:
        '201':
          description: What was created.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/SignerResponse'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        default: {$ref: '#/components/responses/Refusal'}
  /api/v1/envelopes/{id}/send:
    post:
      operationId: sendEnvelope
      description: |-
        Sends a draft to its signers. It needs a signer and a
        document, and freezes both. DOCUMENT_HASH_MISSING means that bb-sign has not
        recorded a document's hash yet; an hourly job mends that, so send again later.
      parameters:
        - $ref: '#/components/parameters/id'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/SendResponse'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        default: {$ref: '#/components/responses/Refusal'}
  /api/v1/envelopes/{id}/cancel:
    post:
      operationId: cancelEnvelope
      description: |-
        Cancels an envelope that is a draft, sent or in progress. Its signers
        get no e-mail.
      parameters:
        - $ref: '#/components/parameters/id'
      responses:
        '204':
          description: Done.
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        default: {$ref: '#/components/responses/Refusal'}
  /api/v1/envelopes/{id}/documents:
    get:
      operationId: listEnvelopeDocuments
      description: |-
        Returns an envelope's documents, with fresh links to their
        files.
      parameters:
        - $ref: '#/components/parameters/id'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/DocumentWithUrlsResponse'}}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        default: {$ref: '#/components/responses/Refusal'}
    post:
      operationId: uploadEnvelopeDocument
      description: Uploads a PDF of up to 50 MB into a draft.
      parameters:
        - $ref: '#/components/parameters/id'
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                file: {type: string, format: binary}
      responses:
        '201':
          description: What was created.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/DocumentResponse'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        default: {$ref: '#/components/responses/Refusal'}
  /api/v1/envelopes/{id}/documents/{docId}/restore:
    post:
      operationId: restoreEnvelopeDocument
      description: |-
        Asks for an archived file back. That takes hours and ends with
        a document.restored event; the copy then lasts 7 days.
      parameters:
        - $ref: '#/components/parameters/id'
        - $ref: '#/components/parameters/docId'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/DocumentRestoreRequest'}
      responses:
        '200':
          description: No restore was needed.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/DocumentRestoreResponse'}
        '202':
          description: A restore was started or joined.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/DocumentRestoreResponse'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        default: {$ref: '#/components/responses/Refusal'}
  /api/v1/envelopes/{id}/evidence-certificate:
    get:
      operationId: getEvidenceCertificate
      description: |-
        Returns the state of a completed envelope's evidence
        certificate. It is free to poll. A role below auditor gets 404.
      parameters:
        - $ref: '#/components/parameters/id'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/EvidenceCertificateResponse'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        default: {$ref: '#/components/responses/Refusal'}
  /api/v1/envelopes/{id}/evidence-certificate/download:
    get:
      operationId: downloadEvidenceCertificate
      description: |-
        Returns links to an ISSUED certificate and its audit trail.
        Every call adds an event to the envelope's audit trail. A role below auditor gets 404.
      x-go-name: GetEvidenceLinks
      x-writes: true
      parameters:
        - $ref: '#/components/parameters/id'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/EvidenceCertificateDownloadResponse'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        default: {$ref: '#/components/responses/Refusal'}
  /api/v1/documents:
    post:
      operationId: uploadDocument
      description: |-
        Uploads a PDF of up to 50 MB for an envelope that is yet to be
        created. An organization may have 500 MB of uploads that no envelope has yet.
      parameters:
        - name: orgId
          in: query
          description: A credential never needs it, since the organization comes from the token.
          schema: {type: string, format: uuid}
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                file: {type: string, format: binary}
      responses:
        '201':
          description: What was created.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/UploadedDocumentResponse'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        default: {$ref: '#/components/responses/Refusal'}
  /api/v1/workspaces:
    get:
      operationId: listWorkspaces
      description: Returns the workspaces that the credential can read.
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/WorkspaceSummary'}}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        default: {$ref: '#/components/responses/Refusal'}
  /api/v1/agreement-copies/{copyId}:
    get:
      operationId: getAgreementCopy
      description: Returns a published version of a legal agreement.
      parameters:
        - $ref: '#/components/parameters/copyId'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/AgreementCopy'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        default: {$ref: '#/components/responses/Refusal'}
  /api/v1/sign/{token}:
    get:
      operationId: getSigningAccess
      description: Returns what a signing link shows to its signer.
      security: []
      parameters:
        - $ref: '#/components/parameters/token'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/SigningAccessResponse'}
        default: {$ref: '#/components/responses/Refusal'}
  /api/v1/sign/{token}/view-opened:
    post:
      operationId: recordDocumentOpened
      description: Records that the signer opened the documents.
      security: []
      parameters:
        - $ref: '#/components/parameters/token'
      responses:
        '204':
          description: Done.
        default: {$ref: '#/components/responses/Refusal'}
  /api/v1/sign/{token}/view-closed:
    post:
      operationId: recordDocumentClosed
      description: Records that the signer closed the documents.
      security: []
      parameters:
        - $ref: '#/components/parameters/token'
      requestBody:
        content:
          application/json:
            schema: {$ref: '#/components/schemas/ViewClosedRequest'}
      responses:
        '204':
          description: Done.
        default: {$ref: '#/components/responses/Refusal'}
  /api/v1/sign/{token}/request-otp:
    post:
      operationId: requestSigningOtp
      description: |-
        E-mails a one-time code to the signer. Asking again within 60
        seconds returns the same challenge.
      security: []
      parameters:
        - $ref: '#/components/parameters/token'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/OtpRequestResponse'}
        default: {$ref: '#/components/responses/Refusal'}
  /api/v1/sign/{token}/verify-otp:
    post:
      operationId: verifySigningOtp
      description: Checks a one-time code. Each call uses one of three tries.
      security: []
      parameters:
        - $ref: '#/components/parameters/token'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/VerifyOtpRequest'}
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/VerifyOtpResponse'}
        default: {$ref: '#/components/responses/Refusal'}
  /api/v1/sign/{token}/sign:
    post:
      operationId: submitSignature
      description: Signs the envelope as the link's signer.
      security: []
      parameters:
        - $ref: '#/components/parameters/token'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/SignRequest'}
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/SignResponse'}
        default: {$ref: '#/components/responses/Refusal'}
  /api/v1/sign/{token}/signed-documents:
    get:
      operationId: getSignedCopy
      description: Returns the signer's links to the signed documents.
      security: []
      parameters:
        - $ref: '#/components/parameters/token'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/SignedCopyResponse'}
        default: {$ref: '#/components/responses/Refusal'}
  /api/v1/sign/{token}/signed-documents/restore:
    post:
      operationId: restoreSignedCopy
      description: |-
        Asks for the signer's archived copies back. A link may ask
        five times in ten minutes.
      security: []
      parameters:
        - $ref: '#/components/parameters/token'
      responses:
        '200':
          description: No restore was needed.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/DocumentRestoreResponse'}
        '202':
          description: A restore was started or joined.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/DocumentRestoreResponse'}
        default: {$ref: '#/components/responses/Refusal'}
  /api/v1/verify:
    get:
      operationId: verifyDocument
      description: |-
        Checks the seal printed on a signed document. It does not read the
        PDF, and a known defect makes it answer invalid once the envelope is archived.
      security: []
      parameters:
        - name: id
          in: query
          required: true
          description: The id of the envelope.
          schema: {type: string, format: uuid}
        - name: h
          in: query
          required: true
          description: The first 16 hex characters of the seal's hash.
          schema: {type: string}
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/VerifyResponse'}
        default: {$ref: '#/components/responses/Refusal'}
  /api/v1/verify/file:
    post:
      operationId: verifyDocumentFile
      description: |-
        Says whether a file of up to 50 MiB is a signed copy that
        bb-sign made. A client may ask ten times a minute. It may not know a genuine
        file that was signed before 2026-10-16.
      x-writes: false
      security: []
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
          application/pdf:
            schema: {type: string, format: binary}
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/VerifyFileResponse'}
        default: {$ref: '#/components/responses/Refusal'}
components:
  securitySchemes:
    token:
      type: oauth2
      description: The id and secret go in the form body. A token lasts 300 seconds.
      flows:
        clientCredentials:
          tokenUrl: https://auth.binarybridges.co/realms/bbsign/protocol/openid-connect/token
          scopes: {}
  parameters:
    id:
      name: id
      in: path
      required: true
      description: The id of the envelope.
      schema: {type: string, format: uuid}
    docId:
      name: docId
      in: path
      required: true
      description: The id of the document.
      schema: {type: string, format: uuid}
    copyId:
      name: copyId
      in: path
      required: true
      description: The id of the agreement copy.
      schema: {type: string, format: uuid}
    token:
      name: token
      in: path
      required: true
      description: |-
        The token of a signing link, which is the signer's whole
        credential.
      schema: {type: string}
  responses:
    Unauthorized:
      description: The token is missing, expired or wrong.
    Forbidden:
      description: The credential's role does not allow the operation.
    Refusal:
      description: The request failed. The 408 of a stalled upload has no body.
      headers:
        Retry-After:
          description: How many seconds to wait, with some 429 and 503 answers.
          schema: {type: integer}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/ErrorResponse'}
  schemas:
    WebhookEvent:
      description: The body of a delivery, as it is on the wire.
      x-go-package: events
      type: object
      required: [id, type, apiVersion, createdAt, data]
      properties:
        id:
          description: The same in every delivery of this event. It need not be a version 4 UUID.
          type: string
          format: uuid
        type: {$ref: '#/components/schemas/EventType'}
        apiVersion:
          description: The date of the contract that shaped the payload.
          type: string
        createdAt:
          description: When the event happened, not when it was delivered.
          type: string
          format: date-time
        data: {$ref: '#/components/schemas/WebhookEventData'}
    WebhookEventData:
      description: |-
        Every part that an event can carry. The event's type says
        which are there.
      x-go-package: events
      type: object
      required: [envelope]
      properties:
        envelope: {$ref: '#/components/schemas/WebhookEventEnvelope'}
        signer:
          allOf: [{$ref: '#/components/schemas/WebhookEventSigner'}]
          nullable: true
        document:
          allOf: [{$ref: '#/components/schemas/WebhookEventRestoredDocument'}]
          nullable: true
        documents:
          description: The documents, with the hashes of their signed copies, which no API call gives.
          type: array
          items: {$ref: '#/components/schemas/WebhookEventDocument'}
          nullable: true
        documentsPath:
          description: The API path that lists the documents. It is not a link.
          type: string
          nullable: true
        signedDocumentsStatus:
          description: Absent means READY.
          default: READY
          allOf: [{$ref: '#/components/schemas/SignedDocumentsStatus'}]
          nullable: true
        evidenceStatus: {allOf: [{$ref: '#/components/schemas/EvidenceStatus'}], nullable: true}
        evidenceCertificate:
          description: Sent only when the certificate is ISSUED.
          allOf: [{$ref: '#/components/schemas/WebhookEventEvidenceCertificate'}]
          nullable: true
        auditChainHead:
          description: Sent only when the certificate is ISSUED.
          allOf: [{$ref: '#/components/schemas/WebhookEventAuditChainHead'}]
          nullable: true
        retention:
          allOf: [{$ref: '#/components/schemas/WebhookEventRetention'}]
          nullable: true
    WebhookEventEnvelope:
      description: The envelope that an event concerns.
      x-go-package: events
      type: object
      required: [id, title, status, createdAt]
      properties:
        id: {type: string, format: uuid}
        title: {type: string}
        status:
          description: The status when the event was first dispatched, which can be later than the event.
          allOf: [{$ref: '#/components/schemas/EnvelopeStatus'}]
        createdAt: {type: string, format: date-time}
        expiresAt:
          description: When the envelope expires if it is still unsigned. Absent means never.
          type: string
          format: date-time
          nullable: true
    WebhookEventSigner:
      description: The signer that an event concerns.
      x-go-package: events
      type: object
      required: [id, email, name, signOrder, status]
      properties:
        id: {type: string, format: uuid}
        email: {type: string}
        name: {type: string}
        signOrder:
          description: The signer's turn, from 1, which is also the default.
          type: integer
          format: int32
        status: {$ref: '#/components/schemas/SignerStatus'}
        signedAt: {type: string, format: date-time, nullable: true}
        authMethod:
          description: How the signer proved who they are, EMAIL_LINK or EMAIL_LINK_OTP.
          type: string
          nullable: true
    WebhookEventDocument:
      description: |-
        A document of a completed envelope, with the hashes of its two
        files.
      x-go-package: events
      type: object
      required: [documentId, filename]
      properties:
        documentId: {type: string, format: uuid}
        filename:
          description: The name given at upload. It is a user's text, so it is not safe as a path.
          type: string
        originalSha256:
          description: The SHA-256 of the uploaded file, in hex.
          type: string
          nullable: true
        signedSha256:
          description: The SHA-256 of the signed copy, in hex. Absent while the copies are PREPARING.
          type: string
          nullable: true
    WebhookEventEvidenceCertificate:
      description: |-
        An issued evidence certificate, with the hashes of its two
        files.
      x-go-package: events
      type: object
      required: [evidenceId, sha256, auditTrailSha256, language, downloadPath]
      properties:
        evidenceId: {type: string, format: uuid}
        sha256:
          description: The SHA-256 of the certificate PDF, in hex.
          type: string
        auditTrailSha256:
          description: The SHA-256 of the audit trail, in hex.
          type: string
        language: {type: string}
        downloadPath:
          description: The API path that gives the links. It is not a link itself.
          type: string
    WebhookEventAuditChainHead:
      description: The last entry of the audit trail that a certificate covers.
      x-go-package: events
      type: object
      required: [seq, hash, auditCoverage]
      properties:
        seq: {type: integer, format: int64}
        hash: {type: string}
        auditCoverage: {$ref: '#/components/schemas/WebhookEventAuditCoverage'}
    WebhookEventAuditCoverage:
      description: |-
        A measure of how much of the audit trail its hash chain
        protects.
      x-go-package: events
      type: object
      required: [level, fullRows, partialRows, reasons]
      properties:
        level: {$ref: '#/components/schemas/CoverageLevel'}
        fullRows: {type: integer, format: int32}
        partialRows: {type: integer, format: int32}
        reasons:
          description: Why coverage is partial.
          type: array
          items: {type: string}
        lastPartialAt: {type: string, format: date-time, nullable: true}
        migratedAt: {type: string, format: date-time, nullable: true}
    WebhookEventRetention:
      description: |-
        The schedule on which bb-sign archives and deletes an
        envelope's files.
      x-go-package: events
      type: object
      required: [deletesAt]
      properties:
        archivesAt:
          description: When the files move to cold storage, from which they need a restore.
          type: string
          format: date-time
          nullable: true
        deletesAt:
          description: |-
            When bb-sign stops keeping the files. Retention counts for each file, to midnight
            UTC, so an original can go earlier than its signed copy.
          type: string
          format: date-time
    WebhookEventRestoredDocument:
      description: The result of restoring one archived file.
      x-go-package: events
      type: object
      required: [id, kind, outcome, downloadPath]
      properties:
        id:
          description: The id of the document.
          type: string
          format: uuid
        kind: {$ref: '#/components/schemas/DocumentKind'}
        outcome: {$ref: '#/components/schemas/RestoreOutcome'}
        reason:
          description: Sent when the outcome is FAILED.
          allOf: [{$ref: '#/components/schemas/RestoreFailureReason'}]
          nullable: true
        availableUntil:
          description: When a restored copy goes back to cold storage.
          type: string
          format: date-time
          nullable: true
        downloadPath:
          description: The API path that gives the links. It is not a link itself.
          type: string
    CreateEnvelopeRequest:
      description: |-
        The description of a new draft. Signers and documents can also
        be added later.
      type: object
      required: [title]
      properties:
        title: {type: string}
        message:
          description: A note that does not seem to reach the signers, so put instructions in the PDF.
          type: string
        signers: {type: array, items: {$ref: '#/components/schemas/CreateSignerSpec'}}
        documentIds:
          description: The ids of uploads to attach. An upload joins one envelope only.
          type: array
          items: {type: string, format: uuid}
          x-go-name: DocumentIDs
        signaturePlacements:
          description: |-
            Where signatures go. In each document, every signer has a placement or none does.
            The text {{signerN}} in a PDF overrides it for the signer whose signOrder is N.
            With neither, signatures go to the last page.
          type: array
          items: {$ref: '#/components/schemas/SignaturePlacementSpec'}
        sequentialSigning:
          description: Whether signers take turns by signOrder. Equal values sign as a group.
          type: boolean
          x-go-type-skip-optional-pointer: false
        otpRequired:
          description: Whether signers must enter a code sent by e-mail. Left out, the service decides.
          type: boolean
          x-go-type-skip-optional-pointer: false
        linkTtlHours:
          description: |-
            How many hours signing links last; 72 by default. When they run out the envelope
            stays SENT and no call renews them: cancel it, and send another.
          type: integer
          format: int32
        expiresAt:
          description: When the envelope expires if it is still unsigned. Absent means never.
          type: string
          format: date-time
        labels:
          description: |-
            Only keys that an administrator has created in the web app. A key is stored in
            lower case and has up to 50 characters; a value has 1 to 200. People can change
            labels later, so do not rely on one to find an envelope.
          type: object
          additionalProperties: {type: string}
        workspaceId: {type: string, format: uuid}
        orgId:
          description: It changes nothing, since the organization comes from the token.
          type: string
          format: uuid
    CreateSignerSpec:
      description: A signer of a new envelope.
      type: object
      required: [email, name]
      properties:
        email: {type: string}
        name: {type: string}
        signOrder:
          description: |-
            The signer's turn, from 1, which is also the default. The text {{signerN}} in a PDF
            places the signature of the signer whose signOrder is N, so number signers 1 to N
            to use it, even when they sign at once.
          type: integer
          format: int32
    AddSignerRequest:
      description: A signer to add to a draft.
      type: object
      required: [email, name]
      properties:
        email: {type: string}
        name: {type: string}
        signOrder:
          description: |-
            The signer's turn, from 1, which is also the default. The text {{signerN}} in a PDF
            places the signature of the signer whose signOrder is N, so number signers 1 to N
            to use it, even when they sign at once.
          type: integer
          format: int32
    SignaturePlacementSpec:
      description: |-
        The box where one signer's signature goes, in fractions of the
        page from its top left corner.
      type: object
      required: [documentId, signerIndex, page, x, 'y', width, height]
      properties:
        documentId: {type: string, format: uuid}
        signerIndex:
          description: The signer's position in the request's signers, from 0.
          type: integer
          format: int32
        page:
          description: The page, counted from 0.
          type: integer
          format: int32
        x: {type: number, format: double}
        'y': {type: number, format: double}
        width: {type: number, format: double}
        height: {type: number, format: double}
    EnvelopeResponse:
      description: A set of documents and the people who must sign them.
      x-go-name: Envelope
      type: object
      required: [id, orgId, title, status, signers, documentCount, sequentialSigning, otpRequired, labels, createdAt, archived, retention]
      properties:
        id: {type: string, format: uuid}
        orgId: {type: string, format: uuid}
        title: {type: string}
        message: {type: string, nullable: true}
        status: {$ref: '#/components/schemas/EnvelopeStatus'}
        signers: {type: array, items: {$ref: '#/components/schemas/SignerResponse'}}
        documentCount: {type: integer, format: int32}
        sequentialSigning: {type: boolean}
        otpRequired: {type: boolean}
        labels:
          description: The labels as they are now. People can change them, and keys are in lower case.
          type: object
          additionalProperties: {type: string}
        createdAt: {type: string, format: date-time}
        createdBy: {type: string, nullable: true}
        expiresAt:
          description: When the envelope expires if it is still unsigned. Absent means never.
          type: string
          format: date-time
          nullable: true
        workspaceId: {type: string, format: uuid, nullable: true}
        workspaceName: {type: string, nullable: true}
        archived:
          description: |-
            Whether the envelope is closed and 30 days past creation. It stays readable by id,
            but very likely leaves the list.
          type: boolean
        archivedAt: {type: string, format: date-time, nullable: true}
        retention: {$ref: '#/components/schemas/EnvelopeRetention'}
        restoresInProgress: {type: array, items: {$ref: '#/components/schemas/RestoreInProgressResponse'}, nullable: true}
        stampFailure:
          description: Present when the signed copies could not be made after completion.
          allOf: [{$ref: '#/components/schemas/EnvelopeStampFailure'}]
          nullable: true
        stampWarnings: {type: array, items: {$ref: '#/components/schemas/EnvelopeStampWarning'}, nullable: true}
    SignerResponse:
      description: A person who is asked to sign an envelope.
      x-go-name: Signer
      type: object
      required: [id, email, name, signOrder, status]
      properties:
        id: {type: string, format: uuid}
        email: {type: string}
        name: {type: string}
        signOrder:
          description: The signer's turn, from 1, which is also the default.
          type: integer
          format: int32
        status: {$ref: '#/components/schemas/SignerStatus'}
        signedAt: {type: string, format: date-time, nullable: true}
    EnvelopeRetention:
      description: |-
        The schedule on which bb-sign archives and deletes an
        envelope's files.
      type: object
      required: [deletesAt]
      properties:
        archivesAt:
          description: When the files move to cold storage, from which they need a restore.
          type: string
          format: date-time
          nullable: true
        deletesAt:
          description: |-
            When bb-sign stops keeping the files. Retention counts for each file, to midnight
            UTC, so an original can go earlier than its signed copy.
          type: string
          format: date-time
    EnvelopeStampFailure:
      description: The reason why a completed envelope has no signed copies.
      type: object
      required: [code, signerId, attempts, failedAt]
      properties:
        code: {$ref: '#/components/schemas/StampFailureCode'}
        signerId: {type: string, format: uuid}
        attempts: {type: integer, format: int32}
        failedAt: {type: string, format: date-time}
        detail: {type: string, nullable: true}
    EnvelopeStampWarning:
      description: An irregularity in a seal that was made all the same.
      type: object
      required: [code, signerId, at]
      properties:
        code: {$ref: '#/components/schemas/StampWarningCode'}
        signerId: {type: string, format: uuid}
        signerName: {type: string, nullable: true}
        at: {type: string, format: date-time}
        detail: {type: string, nullable: true}
    PagedEnvelopeResponse:
      description: One page of envelopes, newest first.
      x-go-name: EnvelopePage
      type: object
      required: [content, page, size, totalElements, totalPages, totalCapped]
      properties:
        content: {type: array, items: {$ref: '#/components/schemas/EnvelopeResponse'}, x-set-aside: true}
        page:
          description: The page, counted from 0.
          type: integer
          format: int32
        size: {type: integer, format: int32}
        totalElements:
          description: How many envelopes match, counted up to 10,000.
          type: integer
          format: int64
        totalPages: {type: integer, format: int32}
        totalCapped:
          description: Whether more envelopes match than totalElements says.
          type: boolean
    EnvelopeStatsResponse:
      description: The number of envelopes in each status.
      x-go-name: EnvelopeStats
      type: object
      required: [total, draft, sent, inProgress, completed, cancelled, expired]
      properties:
        total: {type: integer, format: int64}
        draft: {type: integer, format: int64}
        sent: {type: integer, format: int64}
        inProgress: {type: integer, format: int64}
        completed: {type: integer, format: int64}
        cancelled: {type: integer, format: int64}
        expired: {type: integer, format: int64}
    SendResponse:
      description: The result of sending an envelope.
      x-go-name: SendResult
      type: object
      required: [envelopeId, signerTokens]
      properties:
        envelopeId: {type: string, format: uuid}
        signerTokens:
          x-secret: true
          description: The signing-link tokens. Each is a signer's whole credential, so keep them secret.
          type: object
          additionalProperties: {type: string}
    UploadedDocumentResponse:
      description: |-
        A PDF that awaits an envelope. bb-sign removes it after 24
        hours without one, and an organization may have 500 MB of them.
      x-go-name: UploadedDocument
      type: object
      required: [id, filename, contentType, createdAt]
      properties:
        id: {type: string, format: uuid}
        filename:
          description: The name given at upload. It is a user's text, so it is not safe as a path.
          type: string
        contentType: {type: string}
        createdAt: {type: string, format: date-time}
        sizeBytes: {type: integer, format: int64, nullable: true}
        originalSha256:
          description: The SHA-256 of the uploaded file, in hex.
          type: string
          nullable: true
    DocumentResponse:
      description: A PDF that was uploaded straight into a draft.
      x-go-name: AttachedDocument
      type: object
      required: [id, filename, contentType]
      properties:
        id: {type: string, format: uuid}
        filename:
          description: The name given at upload. It is a user's text, so it is not safe as a path.
          type: string
        contentType: {type: string}
        originalSha256:
          description: The SHA-256 of the uploaded file, in hex.
          type: string
          nullable: true
    DocumentWithUrlsResponse:
      description: |-
        A document of an envelope, with links to its files. The links
        are secrets and last an hour.
      x-go-name: Document
      x-go-list: Documents
      type: object
      required: [id, filename, original]
      properties:
        id: {type: string, format: uuid}
        filename:
          description: The name given at upload. It is a user's text, so it is not safe as a path.
          type: string
        originalSha256:
          description: The SHA-256 of the uploaded file, in hex.
          type: string
          nullable: true
        downloadUrl:
          x-secret: true
          description: The link to the original.
          type: string
          nullable: true
        signedUrl:
          x-secret: true
          description: |-
            The link to the signed copy. Absent until that exists, while it is archived or
            deleted, and without download permission.
          type: string
          nullable: true
        original:
          description: The state of the uploaded file.
          allOf: [{$ref: '#/components/schemas/DocumentFile'}]
        signed:
          description: The state of the signed copy.
          allOf: [{$ref: '#/components/schemas/DocumentFile'}]
          nullable: true
    DocumentFile:
      description: The storage state of one file.
      type: object
      required: [availability, restorable, deletesAt]
      properties:
        availability: {$ref: '#/components/schemas/Availability'}
        restorable:
          description: Whether a restore can be asked for.
          type: boolean
        deletesAt:
          description: |-
            When bb-sign stops keeping this file. Retention counts from upload for an original
            and from completion for a signed copy, rounded up to midnight UTC.
          type: string
          format: date-time
        archivesAt:
          description: When the file moves to cold storage, from which it needs a restore.
          type: string
          format: date-time
          nullable: true
        availableUntil:
          description: When a restored copy goes back to cold storage.
          type: string
          format: date-time
          nullable: true
    DocumentRestoreRequest:
      description: The choice of which file of a document to restore.
      type: object
      required: [kind]
      properties:
        kind: {$ref: '#/components/schemas/DocumentKind'}
    DocumentRestoreResponse:
      description: The answer to a restore request.
      x-go-name: RestoreResult
      type: object
      required: [restores]
      properties:
        restores:
          description: The restores that were started or joined. Empty when none was needed.
          type: array
          items: {$ref: '#/components/schemas/DocumentRestoreStarted'}
        requestId: {type: string, format: uuid, nullable: true}
        availability:
          description: Present when no restore was needed.
          allOf: [{$ref: '#/components/schemas/Availability'}]
          nullable: true
        availableUntil:
          description: When a restored copy goes back to cold storage.
          type: string
          format: date-time
          nullable: true
    DocumentRestoreStarted:
      description: A restore that a request started or joined.
      type: object
      required: [restoreId, documentId, kind, alreadyInProgress]
      properties:
        restoreId: {type: string, format: uuid}
        documentId: {type: string, format: uuid}
        kind: {$ref: '#/components/schemas/DocumentKind'}
        alreadyInProgress: {type: boolean}
    RestoreInProgressResponse:
      description: A restore that has not ended yet.
      x-go-name: RestoreInProgress
      type: object
      required: [restoreId, documentId, kind, requestedAt]
      properties:
        restoreId: {type: string, format: uuid}
        documentId: {type: string, format: uuid}
        kind: {$ref: '#/components/schemas/DocumentKind'}
        requestedAt: {type: string, format: date-time}
    EvidenceCertificateResponse:
      description: |-
        The state of an envelope's evidence certificate. Its details
        are present once it is ISSUED.
      x-go-name: EvidenceCertificate
      type: object
      required: [status]
      properties:
        status: {$ref: '#/components/schemas/EvidenceStatus'}
        evidenceId: {type: string, format: uuid, nullable: true}
        issuedAt: {type: string, format: date-time, nullable: true}
        sha256:
          description: The SHA-256 of the certificate PDF, in hex.
          type: string
          nullable: true
        auditTrailSha256:
          description: The SHA-256 of the audit trail, in hex.
          type: string
          nullable: true
        language: {type: string, nullable: true}
        sealLevel: {type: string, nullable: true}
        sealSource: {type: string, nullable: true}
        failureReason: {type: string, nullable: true}
        chainHead: {allOf: [{$ref: '#/components/schemas/ChainHead'}], nullable: true}
        auditCoverage: {allOf: [{$ref: '#/components/schemas/AuditCoverageResponse'}], nullable: true}
    EvidenceCertificateDownloadResponse:
      description: |-
        A pair of links to the evidence files, with their hashes. The
        links are secrets and last five minutes.
      x-go-name: EvidenceLinks
      type: object
      required: [downloadUrl, sha256, auditTrailUrl, auditTrailSha256, urlExpiresAt]
      properties:
        downloadUrl:
          x-secret: true
          description: The link to the certificate PDF.
          type: string
        sha256:
          description: The SHA-256 of the certificate PDF, in hex.
          type: string
        auditTrailUrl:
          x-secret: true
          description: The link to the audit trail, a JSON file.
          type: string
        auditTrailSha256:
          description: The SHA-256 of the audit trail, in hex.
          type: string
        urlExpiresAt: {type: string, format: date-time}
    ChainHead:
      description: The last entry of the audit trail that a certificate covers.
      type: object
      required: [seq, hash]
      properties:
        seq: {type: integer, format: int64}
        hash: {type: string}
    AuditCoverageResponse:
      description: |-
        A measure of how much of the audit trail its hash chain
        protects.
      x-go-name: AuditCoverage
      type: object
      required: [level, fullRows, partialRows]
      properties:
        level: {$ref: '#/components/schemas/CoverageLevel'}
        fullRows: {type: integer, format: int32}
        partialRows: {type: integer, format: int32}
        lastPartialAt: {type: string, format: date-time, nullable: true}
    SigningAccessResponse:
      description: What a signing link shows to its signer.
      x-go-name: SigningAccess
      type: object
      required: [envelopeId, envelopeTitle, signerName, signerEmail, requiresOtp, alreadySigned, documents]
      properties:
        envelopeId: {type: string, format: uuid}
        envelopeTitle: {type: string}
        signerName: {type: string}
        signerEmail: {type: string}
        requiresOtp: {type: boolean}
        alreadySigned: {type: boolean}
        documents: {type: array, items: {$ref: '#/components/schemas/DocumentInfo'}}
    DocumentInfo:
      description: A document as a signer sees it before signing.
      type: object
      required: [id, filename, downloadUrl, signaturePlacements]
      properties:
        id: {type: string, format: uuid}
        filename:
          description: The name given at upload. It is a user's text, so it is not safe as a path.
          type: string
        downloadUrl: {type: string, x-secret: true}
        sha256:
          description: The SHA-256 of the original, in hex.
          type: string
          nullable: true
        signaturePlacements: {type: array, items: {$ref: '#/components/schemas/SignerSignaturePlacement'}}
    SignerSignaturePlacement:
      description: |-
        The box where this signer's signature goes, in fractions of
        the page from its top left corner.
      type: object
      required: [page, x, 'y', width, height]
      properties:
        page:
          description: The page, counted from 0.
          type: integer
          format: int32
        x: {type: number, format: double}
        'y': {type: number, format: double}
        width: {type: number, format: double}
        height: {type: number, format: double}
    ViewClosedRequest:
      description: A report of how long a signer had the documents open.
      type: object
      properties:
        durationMs: {type: integer, format: int64}
    OtpRequestResponse:
      description: |-
        The challenge that an e-mailed code answers. A code lasts 15
        minutes and allows three tries.
      x-go-name: OTPChallenge
      type: object
      required: [message, resent, codeUnusable, expiresInSeconds, resendAvailableInSeconds]
      properties:
        challengeId: {type: string, format: uuid, nullable: true}
        message: {type: string}
        resent:
          description: |-
            Whether this request sent a code again. Within 60 seconds of the last one it does
            not.
          type: boolean
        codeUnusable:
          description: Whether the current code can no longer be verified.
          type: boolean
        expiresInSeconds: {type: integer, format: int64}
        resendAvailableInSeconds: {type: integer, format: int64}
    VerifyOtpRequest:
      description: A signer's answer to a challenge.
      type: object
      required: [challengeId, code]
      properties:
        challengeId: {type: string, format: uuid}
        code:
          description: The six digits from the e-mail.
          type: string
    VerifyOtpResponse:
      description: |-
        The verdict on a code. After a good one the signer has 15
        minutes to sign.
      x-go-name: OTPVerification
      type: object
      required: [verified, message]
      properties:
        verified: {type: boolean}
        message: {type: string}
    SignRequest:
      description: A signer's signature.
      type: object
      required: [signatureImage]
      properties:
        signatureImage:
          description: A PNG of at most 1 MiB, as a data:image/png;base64 URL.
          type: string
        signatureMethod: {allOf: [{$ref: '#/components/schemas/SignatureMethod'}], nullable: true}
        challengeId:
          description: The verified challenge, when the envelope requires a code.
          type: string
          format: uuid
        otpCode: {type: string}
        documentHashes:
          description: The hashes of the documents that the signer saw.
          type: array
          items: {$ref: '#/components/schemas/DocumentHashDto'}
    DocumentHashDto:
      description: The SHA-256 of a document that a signer saw.
      x-go-name: DocumentHash
      type: object
      required: [documentId, sha256]
      properties:
        documentId: {type: string, format: uuid}
        sha256: {type: string}
    SignResponse:
      description: The result of signing.
      x-go-name: SignResult
      type: object
      required: [envelopeId, completed, message, signedDocumentUrls]
      properties:
        envelopeId: {type: string, format: uuid}
        completed:
          description: Whether this was the envelope's last signature.
          type: boolean
        message: {type: string}
        signedDocumentUrls:
          x-secret: true
          description: Links to the signed copies. They are secrets.
          type: object
          additionalProperties: {type: string}
          x-go-name: SignedDocumentURLs
    SignedCopyResponse:
      description: A signer's view of the signed documents.
      x-go-name: SignedCopy
      type: object
      required: [envelopeId, envelopeTitle, signerName, documents, signedDocumentsReady, archived, restoreInProgress]
      properties:
        envelopeId: {type: string, format: uuid}
        envelopeTitle: {type: string}
        signerName: {type: string}
        documents: {type: array, items: {$ref: '#/components/schemas/SignedDocumentInfo'}}
        signedDocumentsReady: {type: boolean}
        archived: {type: boolean}
        restoreInProgress: {type: boolean}
        availableUntil:
          description: When a restored copy goes back to cold storage.
          type: string
          format: date-time
          nullable: true
        deletesAt:
          description: |-
            When bb-sign stops keeping the files. Retention counts for each file, to midnight
            UTC, so an original can go earlier than its signed copy.
          type: string
          format: date-time
          nullable: true
    SignedDocumentInfo:
      description: A signed document, with a link for the signer.
      type: object
      required: [id, filename, signedDownloadUrl]
      properties:
        id: {type: string, format: uuid}
        filename:
          description: The name given at upload. It is a user's text, so it is not safe as a path.
          type: string
        signedDownloadUrl: {type: string, x-secret: true}
    VerifyResponse:
      description: The verdict on a seal.
      x-go-name: SealVerification
      type: object
      required: [valid, message]
      properties:
        valid: {type: boolean}
        message: {type: string}
        envelopeId: {type: string, format: uuid, nullable: true}
        signerName: {type: string, nullable: true}
        signerEmail: {type: string, nullable: true}
        signedAt: {type: string, format: date-time, nullable: true}
        sealVersion: {type: integer, format: int32, nullable: true}
    VerifyFileResponse:
      description: |-
        The verdict on whether a file is a signed copy that bb-sign
        made.
      x-go-name: FileVerification
      type: object
      required: [match, sha256]
      properties:
        match: {type: boolean}
        sha256:
          description: The SHA-256 of the bytes that bb-sign received, in hex.
          type: string
        envelopeId: {type: string, format: uuid, nullable: true}
        documentId: {type: string, format: uuid, nullable: true}
        completedAt: {type: string, format: date-time, nullable: true}
        sealCertFingerprint: {type: string, nullable: true}
        signers: {type: array, items: {$ref: '#/components/schemas/VerifyFileSigner'}, nullable: true}
    VerifyFileSigner:
      description: A signer of a verified file.
      type: object
      required: [name, emailMasked]
      properties:
        name: {type: string}
        emailMasked: {type: string}
        signedAt: {type: string, format: date-time, nullable: true}
        sealVersion: {type: integer, format: int32, nullable: true}
    WorkspaceSummary:
      description: A workspace that the credential can read.
      type: object
      required: [id, orgId, name, isGeneral, groupsReady, createdAt]
      properties:
        id: {type: string, format: uuid}
        orgId: {type: string, format: uuid}
        name: {type: string}
        isGeneral: {type: boolean}
        groupsReady: {type: boolean}
        createdAt: {type: string, format: date-time}
    AgreementCopy:
      description: A published version of a legal agreement, with its text.
      type: object
      required: [id, agreementType, scope, status, version, language, content, contentType, contentSha256, publishedAt, publishedBy, archiveRetainUntil]
      properties:
        id: {type: string, format: uuid}
        orgId: {type: string, format: uuid, nullable: true}
        agreementType: {type: string}
        scope: {type: string}
        status: {type: string}
        version: {type: integer, format: int32}
        language: {type: string}
        content: {type: string}
        contentType: {type: string}
        contentSha256: {type: string}
        publishedAt: {type: string, format: date-time}
        publishedBy: {$ref: '#/components/schemas/AgreementPublisher'}
        retiredAt: {type: string, format: date-time, nullable: true}
        archiveRetainUntil: {type: string, format: date-time}
    AgreementPublisher:
      description: Whoever published an agreement.
      type: object
      required: [type]
      properties:
        type: {type: string}
        displayName: {type: string, nullable: true}
        orgId: {type: string, format: uuid, nullable: true}
    ErrorResponse:
      description: The body of a refusal. 401 and 403 have none.
      x-go-unexported: true
      type: object
      required: [status, error, code, message, path, timestamp]
      properties:
        status: {type: integer, format: int32}
        error: {type: string}
        code:
          description: An ErrorCode, or a code that is not listed there.
          type: string
        message: {type: string}
        path: {type: string}
        timestamp: {type: string, format: date-time}
        traceId:
          description: The id to quote to bb-sign's support.
          type: string
          nullable: true
        quota: {allOf: [{$ref: '#/components/schemas/QuotaViolation'}], nullable: true}
    QuotaViolation:
      description: The quota that a request would exceed.
      type: object
      required: [dimension, limit, current]
      properties:
        dimension: {type: string}
        limit: {type: integer, format: int64}
        current: {type: integer, format: int64}
    EventType:
      description: The name of an event. bb-sign may add more.
      x-go-name: Type
      x-go-package: events
      type: string
      enum:
        - envelope.sent
        - envelope.completed
        - envelope.cancelled
        - envelope.expired
        - envelope.evidence_issued
        - signer.signed
        - signer.viewed
        - document.restored
      x-api-version: *version
      x-events:
        - type: envelope.sent
          name: EnvelopeSent
          description: Says that an envelope went out to its signers.
          required: [envelope]
        - type: envelope.completed
          name: EnvelopeCompleted
          description: |-
            Says that everyone has signed. bb-sign raises it once for an
            envelope: when the evidence certificate is settled, or after two hours without.
            Older completions carry only the envelope.
          required: [envelope]
          optional: [documents, documentsPath, signedDocumentsStatus, evidenceStatus, evidenceCertificate, auditChainHead, retention]
        - type: envelope.cancelled
          name: EnvelopeCancelled
          description: Says that an envelope was cancelled.
          required: [envelope]
        - type: envelope.expired
          name: EnvelopeExpired
          description: |-
            Says that an envelope reached its expiresAt unsigned. Links that
            merely run out raise no event.
          required: [envelope]
        - type: envelope.evidence_issued
          name: EvidenceIssued
          description: |-
            Says that a certificate now exists which was pending or had failed
            at completion.
          required: [envelope]
          optional: [documents, documentsPath, signedDocumentsStatus, evidenceStatus, evidenceCertificate, auditChainHead]
        - type: signer.viewed
          name: SignerViewed
          description: Says that a signer opened the documents.
          required: [envelope, signer]
        - type: signer.signed
          name: SignerSigned
          description: Says that one signer signed. Others may still have to.
          required: [envelope, signer]
        - type: document.restored
          name: DocumentRestored
          description: Says that the restore of an archived file has ended, well or not.
          required: [envelope, document]
    EnvelopeStatus:
      description: |-
        The state of an envelope. COMPLETED, CANCELLED and EXPIRED are
        final. bb-sign may add more.
      x-go-package: shared
      type: string
      enum: [DRAFT, SENT, IN_PROGRESS, COMPLETED, CANCELLED, EXPIRED]
      x-enum-varnames: [Draft, Sent, InProgress, Completed, Cancelled, Expired]
    SignerStatus:
      description: |-
        How far a signer has come. A PENDING signer has no link yet.
        bb-sign may add more.
      x-go-package: shared
      type: string
      enum: [PENDING, NOTIFIED, VIEWED, SIGNED]
      x-enum-varnames: [Pending, Notified, Viewed, Signed]
    DocumentKind:
      description: |-
        One of a document's two files: the upload or its signed copy.
      x-go-package: shared
      type: string
      enum: [ORIGINAL, SIGNED]
      x-enum-varnames: [Original, Signed]
    EvidenceStatus:
      description: |-
        The state of an envelope's evidence certificate. Read a value
        that you do not know as PENDING. FAILED is not final: bb-sign's staff can reissue
        the certificate three times within 30 days of the failure, until the envelope is
        archived. UNAVAILABLE means that the envelope completed before certificates existed.
      x-go-package: shared
      type: string
      enum: [PENDING, ISSUED, FAILED, UNAVAILABLE, EXPIRED]
      x-enum-varnames: [Pending, Issued, Failed, Unavailable, Expired]
    CoverageLevel:
      description: How much of an audit trail its hash chain protects.
      x-go-package: shared
      type: string
      enum: [FULL, PARTIAL]
      x-enum-varnames: [Full, Partial]
    SignedDocumentsStatus:
      description: |-
        Whether the signed copies existed when an event was built.
        PREPARING ones may exist by the time it arrives.
      x-go-package: events
      type: string
      enum: [READY, PREPARING]
      x-enum-varnames: [Ready, Preparing]
    RestoreOutcome:
      description: How a restore ended.
      x-go-package: events
      type: string
      enum: [RESTORED, AVAILABLE, FAILED]
      x-enum-varnames: [Restored, Available, Failed]
    RestoreFailureReason:
      description: Why a restore failed.
      x-go-package: events
      type: string
      enum: [DELETED, TIMEOUT, STORAGE_ERROR]
      x-enum-varnames: [Deleted, Timeout, StorageError]
    Availability:
      description: |-
        Whether a file can be downloaded. AVAILABLE and RESTORED ones
        can; an ARCHIVED one needs a restore first.
      type: string
      enum: [AVAILABLE, ARCHIVED, RESTORE_IN_PROGRESS, RESTORED, DELETED]
      x-enum-varnames: [Available, Archived, RestoreInProgress, Restored, Deleted]
    StampFailureCode:
      description: Why the signed copies could not be sealed.
      type: string
      enum: [SIGNATURE_IMAGE_UNSAFE]
      x-enum-varnames: [SignatureImageUnsafe]
    StampWarningCode:
      description: What was irregular about a seal.
      type: string
      enum: [SIGNATURE_IMAGE_PLACEHOLDER]
      x-enum-varnames: [SignatureImagePlaceholder]
    SignatureMethod:
      description: How a signer made the image of their signature.
      type: string
      enum: [DRAWN, TYPED, UPLOADED_IMAGE]
      x-enum-varnames: [Drawn, Typed, UploadedImage]
    ErrorCode:
      description: |-
        The cause of a refusal, for programs to branch on. bb-sign
        uses more codes than are listed. DOCUMENT_HASH_MISSING passes by itself: bb-sign
        has not recorded a document's hash yet, and an hourly job mends that.
      type: string
      enum:
        - VALIDATION_FAILED
        - SIGNATURE_IMAGE_INVALID
        - SIGNATURE_IMAGE_TOO_LARGE
        - SIGNATURE_METHOD_INVALID
        - NOT_FOUND
        - WORKSPACE_NOT_FOUND
        - VERIFY_TIMEOUT
        - SIGNATURE_UPLOAD_TIMEOUT
        - ENVELOPE_NOT_COMPLETED
        - EVIDENCE_NOT_AVAILABLE
        - DOCUMENT_NOT_SIGNED
        - DOCUMENT_HASH_MISMATCH
        - DOCUMENT_HASH_MISSING
        - OTP_VERIFICATION_EXPIRED
        - DOCUMENT_DELETED
        - PAYLOAD_TOO_LARGE
        - QUOTA_EXCEEDED
        - RATE_LIMITED
        - RESTORE_LIMIT_REACHED
        - ARCHIVAL_STORAGE_UNAVAILABLE
        - SERVICE_UNAVAILABLE
        - SIGNING_BUSY
        - STORAGE_NOT_READY
      x-enum-varnames:
        - ValidationFailed
        - SignatureImageInvalid
        - SignatureImageTooLarge
        - SignatureMethodInvalid
        - NotFound
        - WorkspaceNotFound
        - VerifyTimeout
        - SignatureUploadTimeout
        - EnvelopeNotCompleted
        - EvidenceNotAvailable
        - DocumentNotSigned
        - DocumentHashMismatch
        - DocumentHashMissing
        - OTPVerificationExpired
        - DocumentDeleted
        - PayloadTooLarge
        - QuotaExceeded
        - RateLimited
        - RestoreLimitReached
        - ArchivalStorageUnavailable
        - ServiceUnavailable
        - SigningBusy
        - StorageNotReady
