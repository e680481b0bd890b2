package provider

import "fmt"

// Turn is one part of a request, as it is shown to a person.
type Turn struct {
	Role string `json:"role"` // system, user, assistant or schema
	Text string `json:"text"`
}

// Turns returns all that the request tells the model, in order. Files are only named.
func (r *Request) Turns() (turns []Turn) {
	if r.System != "" {
		turns = append(turns, Turn{"system", r.System})
	}
	for _, message := range r.Messages {
		turn := Turn{string(message.Role), message.Text}
		for _, file := range message.Files {
			turn.Text += fmt.Sprintf("\n(attached: %s, %s)", file.Name, file.MediaType)
		}
		turns = append(turns, turn)
	}
	if r.Schema != nil {
		turns = append(turns, Turn{"schema", string(r.Schema)})
	}
	return turns
}
