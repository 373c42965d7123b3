skidpad completion fish | source
