// Materials, textures and samplers in files.
#include "fixture.h"

#include <stdio.h>

static const uint8_t pixel[4] = {10, 20, 30, 204};

// A file with one material, and texture 0 of `pixel`.
static const khora_material* load_material(fixture* test, const char* sampler, const char* material) {
    khora_image image = {.width = 1, .height = 1, .pixels = pixel};
    assert_int_equal(khora_image_save(&image, path_in(test, "pixel.png"), nullptr), KHORA_OK);
    char json[2048];
    snprintf(
        json, sizeof json,
        "'images':[{'uri':'pixel.png'}],'samplers':[{%s}],'textures':[{'source':0,'sampler':0}],'materials':[{%s}],"
        "'accessors':[" TRIANGLE_ACCESSOR ",{'bufferView':0,'componentType':5126,'count':3,'type':'VEC2'}],"
        "'meshes':[{'primitives':[{'material':0,'attributes':{'POSITION':0,'TEXCOORD_3':1}}]}]",
        sampler, material);
    return khora_material_get(test->assets, load_glb(test, json, triangle, sizeof triangle)->materials[0]);
}

static void a_primitive_without_a_material_gets_the_default(void** state) {
    fixture* test = *state;
    const khora_model* model = load_glb(test, TRIANGLE_MESH, triangle, sizeof triangle);
    const khora_material* material = khora_material_get(test->assets, primitive_of(test, model, 0, 0)->material);
    assert_int_equal(model->counts.materials, 0);
    ASSERT_FLOATS(&material->color, 1, 1, 1, 1);
    ASSERT_FLOATS(&material->metallic, 1, 1);
    ASSERT_FLOATS(&material->emissive, 0, 0, 0);
    ASSERT_FLOATS(&material->alpha_cutoff, 0.5f);
    assert_false(material->double_sided);
}

static void every_factor_is_read(void** state) {
    const khora_material* material = load_material(
        *state, "",
        "'name':'all','alphaMode':'MASK','alphaCutoff':0,'doubleSided':true,'emissiveFactor':[0.1,0.2,0.3],"
        "'pbrMetallicRoughness':{'baseColorFactor':[0,0,0,0],'metallicFactor':0.4,'roughnessFactor':0},"
        "'normalTexture':{'index':0,'scale':-2},'occlusionTexture':{'index':0,'strength':0.6},'extensions':{"
        "'KHR_materials_unlit':{},'KHR_materials_emissive_strength':{'emissiveStrength':9},"
        "'KHR_materials_ior':{'ior':1.3},'KHR_materials_specular':{'specularFactor':0,'specularColorFactor':[2,3,4]},"
        "'KHR_materials_clearcoat':{'clearcoatFactor':0.7,'clearcoatRoughnessFactor':0.8,"
        "'clearcoatNormalTexture':{'index':0,'scale':5}},"
        "'KHR_materials_sheen':{'sheenColorFactor':[0.3,0.2,0.1],'sheenRoughnessFactor':0.9},"
        "'KHR_materials_transmission':{'transmissionFactor':1.5},"
        "'KHR_materials_volume':{'thicknessFactor':6,'attenuationDistance':7,'attenuationColor':[0,0.5,0]}}");
    assert_string_equal(material->name, "all");
    assert_true(material->double_sided && material->unlit && material->alpha_mode == KHORA_ALPHA_MASK);
    ASSERT_FLOATS(&material->color, 0, 0, 0, 0, 0.4f, 0, 0.1f, 0.2f, 0.3f, 9, -2, 0.6f);
    ASSERT_FLOATS(&material->alpha_cutoff, 0);
    ASSERT_FLOATS(&material->ior, 1.3f, 0, 2, 3, 4, 0.7f, 0.8f, 5, 0.3f, 0.2f, 0.1f, 0.9f, 1, 6, 7, 0, 0.5f, 0);
}

static void samplers_and_transforms_are_read(void** state) {
    const char* material = "'emissiveTexture':{'index':0,'extensions':{'KHR_texture_transform':"
                           "{'offset':[1,2],'scale':[3,0],'rotation':4,'texCoord':1}}}";
    const struct {
        const char* json;
        khora_sampler sampler;
    } cases[] = {
        {"", {0}},
        {"'magFilter':9728,'minFilter':9729", {.magnify = KHORA_FILTER_NEAREST, .mipmaps = KHORA_MIPMAPS_NONE}},
        {"'minFilter':9985,'wrapS':33071", {.mipmaps = KHORA_MIPMAPS_NEAREST, .wrap_u = KHORA_WRAP_CLAMP}},
        {"'minFilter':9986,'wrapT':33648", {.minify = KHORA_FILTER_NEAREST, .wrap_v = KHORA_WRAP_MIRROR}},
    };
    for (int i = 0; i < KHORA_COUNT(cases); i++) {
        const khora_texture* texture =
            &load_material(*state, cases[i].json, material)->textures[KHORA_TEXTURE_EMISSIVE];
        assert_memory_equal(&texture->sampler, &cases[i].sampler, sizeof texture->sampler);
        assert_int_equal(texture->uv_set, 1);
        ASSERT_FLOATS(&texture->offset, 1, 2, 3, 0, 4);
    }
}

static void an_image_serves_as_both_colour_and_data(void** state) {
    fixture* test = *state;
    const khora_material* material = load_material(
        test, "", "'emissiveTexture':{'index':0},'normalTexture':{'index':0},'occlusionTexture':{'index':0}");
    const khora_image* color = khora_image_get(test->assets, material->textures[KHORA_TEXTURE_EMISSIVE].image);
    const khora_image* data = khora_image_get(test->assets, material->textures[KHORA_TEXTURE_NORMAL].image);
    assert_int_equal(color->color_space, KHORA_COLOR_SRGB);
    assert_int_equal(data->color_space, KHORA_COLOR_LINEAR);
    assert_ptr_equal(color->pixels, data->pixels);
    assert_int_equal(khora_model_get(test->assets, test->loaded)->counts.images, 1);
    assert_int_equal(khora_model_get(test->assets, test->loaded)->image_count, 2);
}

static void a_high_uv_set_takes_a_free_place(void** state) {
    fixture* test = *state;
    const khora_material* material =
        load_material(test, "", "'normalTexture':{'index':0,'texCoord':1},'occlusionTexture':{'index':0,'texCoord':3}");
    assert_int_equal(material->textures[KHORA_TEXTURE_NORMAL].uv_set, 1);
    assert_int_equal(material->textures[KHORA_TEXTURE_OCCLUSION].uv_set, 0);
    assert_floats(primitive_of(test, khora_model_get(test->assets, test->loaded), 0, 0)->uvs[0], triangle, 6);
    assert_int_equal(test->log.count, 0);
}

// UV set N starts at float N of `triangle`.
static void variants_get_their_own_uv_sets(void** state) {
    fixture* test = *state;
    assert_int_equal(
        khora_image_save(&(khora_image){.width = 1, .height = 1, .pixels = pixel}, path_in(test, "pixel.png"), nullptr),
        KHORA_OK);
    for (int pair = 0; pair < 16; pair++) {
        const int sets[2] = {pair / 4, pair % 4};
        char json[2048];
        snprintf(json, sizeof json,
                 "'images':[{'uri':'pixel.png'}],'textures':[{'source':0}],'materials':["
                 "{'emissiveTexture':{'index':0,'texCoord':%d}},{'emissiveTexture':{'index':0,'texCoord':%d}}],"
                 "'extensions':{'KHR_materials_variants':{'variants':[{'name':'other'}]}},"
                 "'accessors':[" TRIANGLE_ACCESSOR ",{'bufferView':0,'componentType':5126,'count':3,'type':'VEC2'},"
                 "{'bufferView':0,'byteOffset':4,'componentType':5126,'count':3,'type':'VEC2'},"
                 "{'bufferView':0,'byteOffset':8,'componentType':5126,'count':3,'type':'VEC2'},"
                 "{'bufferView':0,'byteOffset':12,'componentType':5126,'count':3,'type':'VEC2'}],"
                 "'meshes':[{'primitives':[{'material':0,"
                 "'attributes':{'POSITION':0,'TEXCOORD_0':1,'TEXCOORD_1':2,'TEXCOORD_2':3,'TEXCOORD_3':4},"
                 "'extensions':{'KHR_materials_variants':{'mappings':[{'material':1,'variants':[0]}]}}}]}]",
                 sets[0], sets[1]);
        const khora_primitive* primitive = primitive_of(test, load_glb(test, json, triangle, sizeof triangle), 0, 0);
        for (int variant = 0; variant < 2; variant++) {
            const khora_material* material =
                khora_material_get(test->assets, khora_primitive_material(primitive, variant));
            assert_floats(primitive->uvs[material->textures[KHORA_TEXTURE_EMISSIVE].uv_set], triangle + sets[variant],
                          6);
        }
    }
    assert_int_equal(test->log.count, 0);
}

static void a_texture_without_a_source_is_a_placeholder(void** state) {
    fixture* test = *state;
    const char* json =
        "'textures':[{'name':'bark'},{}],'materials':[{'emissiveTexture':{'index':0},'normalTexture':{'index':0}}]";
    const khora_model* model = load_glb(test, json, triangle, sizeof triangle);
    const khora_texture* textures = khora_material_get(test->assets, model->materials[0])->textures;
    const khora_image* color = khora_image_get(test->assets, textures[KHORA_TEXTURE_EMISSIVE].image);
    assert_memory_equal(color->pixels, ((uint8_t[]){255, 0, 255, 255}), 4);
    assert_int_equal(color->color_space, KHORA_COLOR_SRGB);
    assert_int_equal(khora_image_get(test->assets, textures[KHORA_TEXTURE_NORMAL].image)->color_space,
                     KHORA_COLOR_LINEAR);
    assert_int_equal(model->counts.images, 0);
    assert_int_equal(test->log.count, 1);
    assert_int_equal(test_log_count(&test->log, "textures[0] (bark) has no \"source\""), 1);
}

static void specular_glossiness_is_converted(void** state) {
    fixture* test = *state;
    const khora_material* material = load_material(
        test, "",
        "'extensions':{'KHR_materials_pbrSpecularGlossiness':{'diffuseFactor':[0.5,0,0,1],'glossinessFactor':0.5,"
        "'specularFactor':[0.04,0.08,1],'specularGlossinessTexture':{'index':0}}}");
    ASSERT_FLOATS(&material->color, 0.5f, 0, 0, 1, 0, 1);
    ASSERT_FLOATS(&material->specular_color, 1, 2, 25);
    khora_asset rough = material->textures[KHORA_TEXTURE_METALLIC_ROUGHNESS].image;
    assert_int_equal(khora_image_get(test->assets, rough)->pixels[1], 255 - pixel[3] / 2);
}

int run_material_tests() {
    const struct CMUnitTest tests[] = {
        ASSET_TEST(a_primitive_without_a_material_gets_the_default),
        ASSET_TEST(every_factor_is_read),
        ASSET_TEST(samplers_and_transforms_are_read),
        ASSET_TEST(an_image_serves_as_both_colour_and_data),
        ASSET_TEST(a_high_uv_set_takes_a_free_place),
        ASSET_TEST(variants_get_their_own_uv_sets),
        ASSET_TEST(a_texture_without_a_source_is_a_placeholder),
        ASSET_TEST(specular_glossiness_is_converted),
    };
    return cmocka_run_group_tests_name("materials", tests, nullptr, nullptr);
}
