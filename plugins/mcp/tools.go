package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	protocol "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/elowend/elowen/plugins/sdk"
)

const maxImageBytes = 5 << 20

func (p *plugin) tools(ctx context.Context) (tools []sdk.Tool, _ error) {
	servers, err := p.load(ctx)
	if err != nil {
		return nil, err
	}
	for _, s := range servers {
		for _, offered := range s.Offer.Tools {
			tools = append(tools, tool{plugin: p, server: &s, offered: offered})
		}
		if s.Offer.Resources != "" {
			tools = append(tools, p.resourceTool(s))
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.known = servers
	return tools, nil
}

// tool is one of a server's. With arguments, it is its own invocation.
type tool struct {
	plugin    *plugin
	server    *server
	offered   offeredTool
	arguments json.RawMessage
}

func (t tool) readOnly() bool { return t.server.TrustReadOnly && t.offered.ReadOnly }

func (t tool) Spec() (sdk.Spec, error) {
	return sdk.Spec{
		Name: t.offered.Name, Description: t.offered.Description, Schema: t.offered.Schema, ReadOnly: t.readOnly(), Deferred: true, InDaemon: true,
	}, nil
}

func (t tool) Bind(arguments json.RawMessage) (sdk.Invocation, error) {
	t.arguments = arguments
	return t, nil
}

func (t tool) Intent(sdk.Call) sdk.Intent {
	if t.readOnly() {
		return sdk.Intent{Effect: sdk.EffectRead}
	}
	return sdk.Intent{}
}

func (t tool) Run(ctx context.Context, call sdk.Call) (sdk.Result, error) {
	var out rendering
	err := t.plugin.use(ctx, *t.server, placeOf(call), t.readOnly(), func(ctx context.Context, c *session) error {
		answer, err := c.CallTool(ctx, &protocol.CallToolParams{Name: t.offered.Own, Arguments: t.arguments})
		if err != nil {
			return err
		}
		for _, content := range answer.Content {
			out.add(content)
		}
		if out.IsError = answer.IsError; out.Text == "" && answer.StructuredContent != nil {
			out.say(encode(answer.StructuredContent))
		}
		return nil
	})
	if out.Text == "" && len(out.Images) == 0 {
		out.say("The tool returned nothing.")
	}
	return out.Result, err
}

func placeOf(call sdk.Call) sdk.Place { return sdk.Place{Turn: call.Turn(), Executor: call.Executor()} }

type resourceInput struct {
	URI string `json:"uri,omitempty" jsonschema:"The resource to read. Without one, they are listed."`
}

func (p *plugin) resourceTool(s server) sdk.Tool {
	spec := sdk.Spec{
		Name: s.Offer.Resources, Description: "List or read the resources of the MCP server " + s.Name + ".",
		ReadOnly: s.TrustReadOnly, Deferred: true, InDaemon: true,
	}
	return sdk.NewTool(spec, func(ctx context.Context, call sdk.Call, in resourceInput) (sdk.Result, error) {
		var out rendering
		err := p.use(ctx, s, placeOf(call), spec.ReadOnly, func(ctx context.Context, c *session) error {
			if in.URI == "" {
				return out.listResources(ctx, c)
			}
			answer, err := c.ReadResource(ctx, &protocol.ReadResourceParams{URI: in.URI})
			if err != nil {
				return err
			}
			for _, contents := range answer.Contents {
				out.addResource(contents)
			}
			return nil
		})
		return out.Result, err
	})
}

// rendering turns a server's content into what a model can be given.
type rendering struct{ sdk.Result }

func (r *rendering) say(text string) {
	if r.Text != "" {
		r.Text += "\n"
	}
	r.Text += text
}

func (r *rendering) listResources(ctx context.Context, c *session) error {
	resources, err := collect(c.Resources(ctx, nil))
	if r.Partial = len(resources) == maxListed; err != nil && !r.Partial {
		return err
	}
	for _, resource := range resources {
		r.say(strings.TrimSpace(fmt.Sprintf("%s (%s) %s", resource.URI, resource.Name, resource.Description)))
	}
	templates, _ := collect(c.ResourceTemplates(ctx, nil)) // many servers lack the method
	for _, template := range templates {
		r.say(strings.TrimSpace(fmt.Sprintf("%s (template: %s) %s", template.URITemplate, template.Name, template.Description)))
	}
	if r.Text == "" {
		r.say("It lists no resources.")
	}
	return nil
}

func (r *rendering) add(content protocol.Content) {
	switch content := content.(type) {
	case *protocol.TextContent:
		r.say(content.Text)
	case *protocol.ImageContent:
		r.addBytes(content.MIMEType, content.Data)
	case *protocol.AudioContent:
		r.addBytes(content.MIMEType, content.Data)
	case *protocol.ResourceLink:
		r.say(fmt.Sprintf("Resource: %s (%s)", content.URI, content.Name))
	case *protocol.EmbeddedResource:
		r.addResource(content.Resource)
	}
}

func (r *rendering) addResource(contents *protocol.ResourceContents) {
	switch {
	case contents == nil:
	case len(contents.Blob) == 0:
		r.say(contents.Text)
	case utf8.Valid(contents.Blob) && !slices.Contains(contents.Blob, 0):
		r.say(string(contents.Blob))
	default:
		r.addBytes(contents.MIMEType, contents.Blob)
	}
}

// addBytes goes by what they are, since a provider refuses a mislabelled image.
func (r *rendering) addBytes(claimed string, data []byte) {
	actual := http.DetectContentType(data)
	if len(data) <= maxImageBytes && slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, actual) {
		r.Images = append(r.Images, sdk.Image{MediaType: actual, Data: data})
	} else {
		r.say(fmt.Sprintf("[%d bytes of %s, which cannot be shown]", len(data), claimed))
	}
}
