package sariflog

// The parts of SARIF 2.1.0 that Parse looks at. A pointer tells an absent
// property from a zero one.

type inLog struct {
	Version string  `json:"version"`
	Runs    []inRun `json:"runs"`
	Inline  []struct {
		Results []struct{} `json:"results"`
	} `json:"inlineExternalProperties"`
}

type inRun struct {
	Tool struct {
		Driver     inComponent   `json:"driver"`
		Extensions []inComponent `json:"extensions"`
	} `json:"tool"`
	Invocations []inInvocation        `json:"invocations"`
	Bases       map[string]inArtifact `json:"originalUriBaseIds"`
	Artifacts   []struct {
		Location inArtifact `json:"location"`
	} `json:"artifacts"`
	ColumnKind string       `json:"columnKind"`
	FlowSteps  []inFlowStep `json:"threadFlowLocations"`
	External   struct {
		Results []struct{} `json:"results"`
	} `json:"externalPropertyFileReferences"`
	Results []inResult `json:"results"`
}

type inComponent struct {
	Name          string               `json:"name"`
	GUID          string               `json:"guid"`
	Rules         []inRule             `json:"rules"`
	Notifications []inRule             `json:"notifications"`
	Messages      map[string]inMessage `json:"globalMessageStrings"`
}

// An inRule describes a rule or a kind of notification.
type inRule struct {
	ID         string               `json:"id"`
	GUID       string               `json:"guid"`
	Short      inMessage            `json:"shortDescription"`
	Full       inMessage            `json:"fullDescription"`
	Help       inMessage            `json:"help"`
	HelpURI    string               `json:"helpUri"`
	Messages   map[string]inMessage `json:"messageStrings"`
	Default    inConfiguration      `json:"defaultConfiguration"`
	Properties struct {
		Tags []string `json:"tags"`
	} `json:"properties"`
}

type inConfiguration struct {
	Level string `json:"level"`
}

// An inReference names an inRule.
type inReference struct {
	ID        string `json:"id"`
	GUID      string `json:"guid"`
	Index     *int   `json:"index"`
	Component struct {
		Name  string `json:"name"`
		GUID  string `json:"guid"`
		Index *int   `json:"index"`
	} `json:"toolComponent"`
}

type inInvocation struct {
	Successful            *bool            `json:"executionSuccessful"`
	Notifications         []inNotification `json:"toolExecutionNotifications"`
	SettingsNotifications []inNotification `json:"toolConfigurationNotifications"`
	RuleOverrides         []inOverride     `json:"ruleConfigurationOverrides"`
	NotificationOverrides []inOverride     `json:"notificationConfigurationOverrides"`
}

type inOverride struct {
	Descriptor    inReference     `json:"descriptor"`
	Configuration inConfiguration `json:"configuration"`
}

type inNotification struct {
	Descriptor inReference  `json:"descriptor"`
	Level      string       `json:"level"`
	Message    inMessage    `json:"message"`
	Locations  []inLocation `json:"locations"`
}

type inResult struct {
	RuleID        string      `json:"ruleId"`
	RuleIndex     *int        `json:"ruleIndex"`
	Rule          inReference `json:"rule"`
	Kind          string      `json:"kind"`
	Level         string      `json:"level"`
	BaselineState string      `json:"baselineState"`
	Provenance    struct {
		Invocation *int `json:"invocationIndex"`
	} `json:"provenance"`
	Message   inMessage    `json:"message"`
	Target    inArtifact   `json:"analysisTarget"`
	Locations []inLocation `json:"locations"`
	Related   []inLocation `json:"relatedLocations"`
	CodeFlows []struct {
		ThreadFlows []struct {
			Steps []inFlowStep `json:"locations"`
		} `json:"threadFlows"`
	} `json:"codeFlows"`
	Suppressions []struct {
		Status string `json:"status"`
	} `json:"suppressions"`
	Fixes []inFix `json:"fixes"`
}

type inFlowStep struct {
	Index    *int        `json:"index"`
	Location *inLocation `json:"location"`
}

type inFix struct {
	Description inMessage `json:"description"`
	Changes     []struct {
		Artifact     inArtifact `json:"artifactLocation"`
		Replacements []struct {
			Deleted  inRegion `json:"deletedRegion"`
			Inserted struct {
				Text   string `json:"text"`
				Binary string `json:"binary"`
			} `json:"insertedContent"`
		} `json:"replacements"`
	} `json:"artifactChanges"`
}

type inMessage struct {
	Text      string   `json:"text"`
	Markdown  string   `json:"markdown"`
	ID        string   `json:"id"`
	Arguments []string `json:"arguments"`
}

type inLocation struct {
	Physical struct {
		Artifact inArtifact `json:"artifactLocation"`
		Region   inRegion   `json:"region"`
		Context  inRegion   `json:"contextRegion"`
	} `json:"physicalLocation"`
	Message inMessage `json:"message"`
}

type inRegion struct {
	StartLine   int  `json:"startLine"`
	StartColumn int  `json:"startColumn"`
	EndLine     int  `json:"endLine"`
	EndColumn   int  `json:"endColumn"`
	CharOffset  *int `json:"charOffset"`
	CharLength  int  `json:"charLength"`
	ByteOffset  *int `json:"byteOffset"`
	ByteLength  int  `json:"byteLength"`
}

type inArtifact struct {
	URI   string `json:"uri"`
	Base  string `json:"uriBaseId"`
	Index *int   `json:"index"`
}
