"""What is told and shown of the checked rules: chapters, examples, odds tables and sheets."""
