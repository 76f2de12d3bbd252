AllCops:
  NewCops: disable
  SuggestExtensions: false
  TargetRubyVersion: 3.1
  Exclude: [db/schema.rb]
Metrics:
  Enabled: false
Style/Documentation:
  Enabled: false
Style/FrozenStringLiteralComment:
  Enabled: false
