package awssim

// newServices lists the simulated services by signing name.
func newServices(s *Sim) map[string]service {
	return map[string]service{
		"sts":         newSTS(s),
		"elasticache": s.cache,
		"tagging":     taggingService{s.cache},
		"s3":          newS3(s),
		"dynamodb":    newDynamo(s),
	}
}
