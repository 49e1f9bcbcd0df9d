target_sources(khora-engine PRIVATE cube.c environment.c irradiance.c panorama.c prefilter.c radiance_file.c sky.c)
