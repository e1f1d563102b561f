package openaichat

import (
	"net/url"
	"strings"

	"github.com/elowend/elowen/internal/provider"
)

// dialect says which extensions a service wants. Several services refuse a field
// that they do not know, so none is sent on a guess.
type dialect struct {
	// openAI takes prompt_cache_key, and max_completion_tokens for max_tokens.
	openAI bool
	// nestedEffort takes the reasoning level inside a "reasoning" object.
	nestedEffort bool
	// cacheMarkers is for Anthropic's models behind a gateway.
	cacheMarkers bool
	// needsReasoning refuses an earlier reply without reasoning_content.
	needsReasoning bool
	// needsSignature refuses an earlier call without a thought signature.
	needsSignature bool
}

func dialectOf(p provider.Prompt) dialect {
	host := ""
	if base, err := url.Parse(strings.TrimSpace(p.BaseURL)); err == nil {
		host = "." + strings.ToLower(base.Hostname())
	}
	is := func(name, domain string) bool { return p.Model.Provider == name || strings.HasSuffix(host, "."+domain) }
	id := strings.ToLower(p.Model.ID)
	return dialect{
		openAI:         is("openai", "openai.com") || is("azure", "openai.azure.com") || isOpenAIModel(id),
		nestedEffort:   is("openrouter", "openrouter.ai") || is("vercel", "ai-gateway.vercel.sh"),
		cacheMarkers:   strings.Contains(id, "anthropic/"),
		needsReasoning: is("deepseek", "deepseek.com") || is("moonshot", "moonshot.ai") || is("moonshot", "moonshot.cn"),
		needsSignature: is("google", "googleapis.com") || is("gemini", "googleapis.com"),
	}
}

// isOpenAIModel recognises the models that only OpenAI serves, through any proxy.
func isOpenAIModel(id string) bool {
	for _, prefix := range []string{"gpt-", "o"} {
		if rest, ok := strings.CutPrefix(id, prefix); ok && rest != "" && rest[0] >= '1' && rest[0] <= '9' {
			return true
		}
	}
	return false
}
