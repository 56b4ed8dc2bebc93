# The emulator, and a receiver that archives what is signed. See docs/emulator.md.
services:
  emulator:
    build: .
    command:
      - emulate
      - --listen=0.0.0.0
      - --public-url=http://emulator:4780
      - --allow-host=receiver
      - --forward-to=http://receiver:8080/webhooks/bb-sign
    environment:
      BBSIGN_WEBHOOK_SECRET: &webhook-secret a-secret-for-the-emulator-only
    # The API, the page and storage. The emulator has no login, so they stay on loopback.
    ports:
      - 127.0.0.1:4780-4782:4780-4782

  # Put your own service here, with the same variables.
  receiver:
    build: .
    command: [serve, --archive=/data/signed, "--listen=:8080"]
    environment:
      BBSIGN_BASE_URL: http://emulator:4780
      BBSIGN_TOKEN_URL: http://emulator:4780/realms/bbsign/protocol/openid-connect/token
      BBSIGN_CLIENT_ID: bbsigntest-manager
      BBSIGN_CLIENT_SECRET: local-emulator-secret
      BBSIGN_PLAIN_HTTP: "1"
      BBSIGN_WEBHOOK_SECRET: *webhook-secret
    volumes:
      - signed:/data
    depends_on:
      - emulator

volumes:
  signed:
