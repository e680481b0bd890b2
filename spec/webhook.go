package spec

// Webhook is an address that is told of finished calls, reviews and rollbacks.
type Webhook struct {
	URL string
	// One of these two gives the key that signs what is sent: whsec_ and then base64.
	Secret    string
	SecretEnv string // the variable that holds it

	Intents Scope // whose events it gets
}
